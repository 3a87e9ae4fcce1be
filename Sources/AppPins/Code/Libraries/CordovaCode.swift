import Verdicts

/// Cordova and Capacitor plug-ins, whose effect depends on what the app does with their answer.
enum CordovaCode: PinningLibrary {
    static let signs: [String] = ["setServerTrustMode", "sslCertificateChecker", "SSLCertificateChecker"]

    static func sources(in reader: CodeReader) -> [PinSource] {
        signs.compactMap { reader.code.uses[$0]?.first }.map {
            reader.open(.generic, at: reader.code.place($0), "what this plug-in pins")
        }
    }
}

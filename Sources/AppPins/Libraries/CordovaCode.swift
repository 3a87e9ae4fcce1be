import Documents
import SourceScan
import Verdicts

/// Cordova, Capacitor and NativeScript plug-ins, whose hosts the app decides with each request.
enum CordovaCode: PinningLibrary {
    static let signs: [String] = ["setServerTrustMode", "setSSLCertMode", "CertificateChecker", "SSLPinning"]
    private static let unpinnedModes: Set<String> = ["default", "legacy", "nocheck"]

    static func sources(in reader: CodeReader) -> [PinSource] {
        let code = reader.code
        guard code.language == .script else { return [] }
        let isBundle = SourceTree.isBuilt(code)
        let modes = reader.calls("setServerTrustMode", "setSSLCertMode", "enableSSLPinning").filter { call in
            let mode = code.arguments(at: call + 1).first.map(reader.evaluator.value)
            if case .boolean(let isOn) = mode?.value { return isOn }
            // In a built bundle, a mode that is not spelt out is the plug-in's own wrapper.
            return mode?.text.map { !unpinnedModes.contains($0) } ?? !isBundle
        }
        let checkers = reader.live("sslCertificateChecker", "SSLCertificateChecker").filter {
            !isBundle || code[$0 + 2].is("check")
        }
        let settings = reader.live("SSLPinning").filter { code[$0 + 1].is(":") }
        return reader.gap(
            atFirstOf: modes + checkers + settings, "what this plug-in pins", comparesCertificates: !checkers.isEmpty)
    }
}

import SourceScan
import Verdicts

/// Dart's `SecurityContext` without the system's roots, Dio's `validateCertificate`, and a check of a response's
/// certificate. A `badCertificateCallback` runs only for a chain that was refused, so by itself it pins nothing.
enum DartCode: PinningLibrary {
    static let signs: [String] = [
        "SecurityContext", "validateCertificate", "badCertificateCallback", ".certificate", ".peerCertificate",
    ]

    static func sources(in reader: CodeReader) -> [PinSource] {
        let code = reader.code
        guard code.language == .dart else { return [] }
        func checks(_ name: String) -> [Int] {
            reader.live(name).filter {
                code[$0 + 1].is("=", ":") && Callback(code.expression(from: $0 + 2), in: reader).narrowsTrust
            }
        }
        let bare = reader.calls("SecurityContext").filter { call in
            code.arguments(at: call + 1).allSatisfy {
                code[$0.lowerBound].is("withTrustedRoots") && reader.evaluator.truth(of: $0.dropFirst(2)) != true
            }
        }
        let hasRoots = code.mentions("setTrustedCertificates", "setTrustedCertificatesBytes")
        let fallbacks = checks("badCertificateCallback")
        for callback in fallbacks where bare.isEmpty { reader.noteOnlyAddsTrust(code.expression(from: callback + 2)) }
        // One that only carries the app's own certificate, or is waved through, says nothing of servers.
        let isHandedOn = !code.mentions("badCertificateCallback", "useCertificateChain", "useCertificateChainBytes")
        let contexts = bare.filter { hasRoots || !fallbacks.isEmpty || (isHandedOn && !code.inside($0 + 1).isEmpty) }
        let ofResponses = reader.live("certificate", "peerCertificate").filter { position in
            code[position - 1].is(".") && code.mentions("HttpClient", "HttpClientResponse", "SecureSocket")
                && code.functions(around: position).first.map { Callback($0.body, in: reader).narrowsTrust } == true
        }
        return reader.gap(
            atFirstOf: contexts + checks("validateCertificate") + ofResponses,
            "which hosts this client is for, or which certificates it trusts", comparesCertificates: !hasRoots)
    }
}

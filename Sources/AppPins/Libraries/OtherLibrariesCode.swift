import SourceScan
import Verdicts

/// Libraries and callbacks whose pins are noticed, and not read.
enum OtherLibrariesCode: PinningLibrary {
    /// Cronet, AndroidPinning, SocketRocket, Starscream, AFNetworking 1, libcurl, Wultra and Flutter's plug-ins.
    private static let calls: [String] = [
        "addPublicKeyPins", "PinningTrustManager", "PinningSSLSocketFactory", "PinningHelper",
        "SR_SSLPinnedCertificates", "setSR_SSLPinnedCertificates",
        "pinnningPolicyWithCertificates", "SSLSecurity", "CURLOPT_PINNEDPUBLICKEY", "CertStoreConfiguration",
        "SslPinningPlugin", "CertificatePinningInterceptor",
        "SecureHttpClient",
    ]
    /// Node's and Electron's.
    private static let callbacks: [String] = ["checkServerIdentity", "setCertificateVerifyProc"]
    static let signs: [String] = calls + callbacks

    static func sources(in reader: CodeReader) -> [PinSource] {
        let code = reader.code
        guard !code.mentions("allowedSHAFingerprints") else { return [] }
        let used = reader.live(calls).filter {
            !code.declares(type: code[$0].text) && code[$0 + 1].is("(", ".", "=", ":", ",")
        }
        let checks =
            SourceTree.isBuilt(code)
            ? []
            : reader.live(callbacks).filter { position in
                let body =
                    code.function(at: position)?.body
                    ?? (code[position + 1].is("(") ? code.inside(position + 1) : code.expression(from: position + 2))
                return Callback(body, in: reader).narrowsTrust
            }
        return reader.gap(
            atFirstOf: used + checks, "which hosts and pins \(code[(used + checks).min() ?? -1].text) gets")
    }
}

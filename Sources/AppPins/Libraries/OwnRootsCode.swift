import SourceScan
import Verdicts

/// Settings that put the app's own roots in the place of the system's: SwiftNIO, Node, Qt, Zephyr, gRPC and libcurl.
enum OwnRootsCode: PinningLibrary {
    private static let settings: [String] = [
        "trustRoots", "setCaCertificates", "TLS_CREDENTIAL_CA_CERTIFICATE", "pem_root_certs", "CURLOPT_CAINFO_BLOB",
    ]
    private static let nodeCalls: [String] = ["Agent", "connect", "request", "createSecureContext"]
    static let signs: [String] = settings + ["ca:", "ca :"]

    static func sources(in reader: CodeReader) -> [PinSource] {
        let code = reader.code
        guard !code.mentions("rootCertificates", "systemCaCertificates", "caCertificates"), !SourceTree.isBuilt(code)
        else { return [] }
        let set = reader.live(settings).filter {
            code[$0 + 1].is("(", "=", ":", ",") && !code[$0 + 3].is("default") && code.function(at: $0) == nil
                && (!code[$0].is("trustRoots") || code[$0 + 2].is(".") || code[$0 + 2].is("NIOSSLTrustRoots"))
        }
        let ofNode = reader.live("ca").filter { position in
            code.language == .script && code[position + 1].is(":")
                && code.brackets(around: position).prefix(2).contains { nodeCalls.contains(code[$0 - 1].text) }
        }
        return reader.gap(atFirstOf: set + ofNode, "which roots this client trusts, and for which hosts")
    }
}

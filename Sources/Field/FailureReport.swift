import FoundationEssentials
import Model
import PKI
import Support

/// What a device says of a connection that it refused. Anyone can send one. Nothing that names a device is read.
package struct FailureReport: Sendable {
    package static let mostBytes: Int = 64 << 10
    private static let longestIssuer: Int = 100
    /// Values of TrustKit's `validation-result`.
    private static let success: Int = 0
    private static let chainNotTrusted: Int = 2

    package let host: Host
    package let app: String?
    package let version: String?
    package let isTrusted: Bool
    /// Nil only if system trust failed.
    package let leaf: Pin?
    package let issuer: String

    /// TrustKit's and RFC 7469's members, and those of the minimal form.
    private struct Body: Decodable {
        enum CodingKeys: String, CodingKey {
            case hostname, host, app, release, trusted, pins, chain
            case bundle = "app-bundle-id"
            case version = "app-version"
            case result = "validation-result"
            case served = "served-certificate-chain"
            case validated = "validated-certificate-chain"
        }

        let hostname: String?
        let host: String?
        let app: String?
        let bundle: String?
        let release: String?
        let version: String?
        let trusted: Bool?
        let result: Int?
        let pins: [String]?
        let chain: [String]?
        let served: [String]?
        let validated: [String]?
    }

    /// Nil for what is no report of a failure, or is about a host that `isKnown` does not know.
    package init?(_ bytes: [UInt8], isKnown: (Host) -> Bool) {
        guard bytes.count(where: { $0 == UInt8(ascii: "[") || $0 == UInt8(ascii: "{") }) <= Limits.nesting,
            let body = try? JSONDecoder().decode(Body.self, from: Data(bytes)), body.result != FailureReport.success,
            let host = (body.hostname ?? body.host).flatMap({ Host(canonical: $0.lowercased()) }), isKnown(host)
        else { return nil }
        let pem = [body.served, body.validated, body.chain].lazy.compactMap { $0?.first }.first
        let certificate = pem.flatMap { KeyMaterial.firstCertificate(inPEM: $0) }
        let pins = (body.pins ?? []).prefix(2).compactMap(Pin.init(pasted:))
        self.host = host
        app = body.app ?? body.bundle
        version = body.release ?? body.version
        isTrusted = body.trusted ?? (body.result != FailureReport.chainNotTrusted)
        leaf = certificate?.pin ?? pins.first
        let issuerName: String = certificate?.names.issuer ?? pins.dropFirst().first?.base64 ?? "unknown"
        issuer = String(String.UnicodeScalarView(issuerName.unicodeScalars.prefix(FailureReport.longestIssuer)))
        guard leaf != nil || !isTrusted else { return nil }
    }
}

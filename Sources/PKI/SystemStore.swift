import FoundationEssentials
import PinCore

/// This machine's trusted roots. Only those that a chain asks for are parsed: parsing all takes 20 ms.
package struct SystemStore {
    private let folders: [String]
    private let bundle: String?
    private var unparsed: [[UInt8]]?
    private var parsed: [UInt: [ParsedCertificate]] = [:]
    private var searched: Set<UInt> = []

    /// `SSL_CERT_DIR` and `SSL_CERT_FILE` if either is set, else the distribution's own place.
    package init(environment: [String: String]) throws(InputError) {
        let folders = environment["SSL_CERT_DIR"]?.split(separator: ":").map(String.init) ?? []
        let bundle = environment["SSL_CERT_FILE"].flatMap { $0.isEmpty ? nil : $0 }
        if let bundle, !FileManager.default.isReadableFile(atPath: bundle) {
            throw InputError(file: bundle, "is named by SSL_CERT_FILE, and cannot be read")
        }
        guard folders.isEmpty, bundle == nil else {
            (self.folders, self.bundle) = (folders, bundle)
            return
        }
        self.folders = ["/etc/ssl/certs"]
        self.bundle = ["/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/cert.pem"]
            .first(where: FileManager.default.fileExists(atPath:))
    }

    /// The roots whose subject is the issuer of `certificate`.
    mutating func issuers(of certificate: ParsedCertificate) -> [ParsedCertificate] {
        let hash = certificate.issuerHash
        if searched.insert(hash).inserted {
            for folder in folders {
                let stem = "\(folder)/\(String(hash, radix: 16).zeroPadded(to: 8))."
                add(
                    Array(
                        (0...).lazy.map { SystemStore.certificates(in: stem + String($0)) }.prefix { !$0.isEmpty }
                            .joined()))
            }
            let name = certificate.issuerNameDER
            add(takeFromBundle { $0[...].find(name) != nil })
        }
        return parsed[hash, default: []]
    }

    /// Parses the rest of the bundle, in which a name may be encoded otherwise than in the chain.
    /// Returns whether there was anything left.
    mutating func parseEverything() -> Bool {
        let rest = takeFromBundle { _ in true }
        add(rest)
        return !rest.isEmpty
    }

    /// Debian keeps Mozilla's roots apart from those that an administrator has added.
    static func isInMozillaStore(_ root: Certificate) -> Bool {
        KnownAuthority.of(root.pin)?.isRoot == true || mozillaRoots.contains(root.der)
    }

    private static let mozillaRoots: [[UInt8]] = {
        let folder = "/usr/share/ca-certificates/mozilla"
        let names = (try? FileManager.default.contentsOfDirectory(atPath: folder)) ?? []
        return names.flatMap { certificates(in: "\(folder)/\($0)") }
    }()

    private mutating func takeFromBundle(where isWanted: ([UInt8]) -> Bool) -> [[UInt8]] {
        var all = unparsed ?? bundle.map(SystemStore.certificates) ?? []
        let split = all.partition(by: isWanted)
        unparsed = Array(all[..<split])
        return Array(all[split...])
    }

    private mutating func add(_ encodings: [[UInt8]]) {
        for certificate in encodings.compactMap({ ParsedCertificate(der: $0[...]) })
        where !parsed[certificate.subjectHash, default: []].contains(where: { $0.value == certificate.value }) {
            parsed[certificate.subjectHash, default: []].append(certificate)
        }
    }

    private static func certificates(in path: String) -> [[UInt8]] {
        guard let data = FileManager.default.contents(atPath: path) else { return [] }
        return ((try? PEMBlock.all(in: Array(data), file: path)) ?? []).map(\.der)
    }
}

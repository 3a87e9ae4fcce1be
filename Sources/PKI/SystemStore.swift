import FoundationEssentials
import Glibc
import Model
import Support

/// This machine's trusted roots. Only those that a chain asks for are parsed: parsing all takes 20 ms.
package struct SystemStore {
    private let folders: [String]
    private let bundle: String?
    private var unparsed: [[UInt8]]?
    private var parsed: [UInt: [ParsedCertificate]] = [:]
    private var searched: Set<UInt> = []
    /// Debian keeps Mozilla's roots apart from those that an administrator has added.
    private static let mozillaFolder: String = "/usr/share/ca-certificates/mozilla"
    private var mozillas: [Certificate: Bool] = [:]

    /// `SSL_CERT_DIR` and `SSL_CERT_FILE` if either is set, else the distribution's own place.
    package init(environment: [String: String]) throws(InputError) {
        let folders = environment["SSL_CERT_DIR"]?.split(separator: ":").map(String.init) ?? []
        let bundle = environment["SSL_CERT_FILE"].flatMap { $0.isEmpty ? nil : $0 }
        if let bundle, !FileManager.default.isReadableFile(atPath: bundle) {
            throw InputError(file: bundle, "is named by SSL_CERT_FILE, and cannot be read")
        }
        guard folders.isEmpty, bundle == nil else {
            self.folders = folders
            self.bundle = bundle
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

    mutating func isMozillas(_ root: Certificate) -> Bool {
        let answer =
            mozillas[root] ?? (KnownAuthority.of(root.pin)?.isRoot == true || SystemStore.isInMozillaFolder(root))
        mozillas[root] = answer
        return answer
    }

    /// Each file there is one certificate in plain PEM, so only the few of about the right size are read.
    private static func isInMozillaFolder(_ root: Certificate) -> Bool {
        let folder = mozillaFolder
        let base64 = root.der.count * 4 / 3
        return ((try? FileManager.default.contentsOfDirectory(atPath: folder)) ?? []).contains { name in
            var status = stat()
            return stat("\(folder)/\(name)", &status) == 0 && (base64...base64 * 21 / 20 + 64).contains(status.st_size)
                && certificates(in: "\(folder)/\(name)").contains(root.der)
        }
    }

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

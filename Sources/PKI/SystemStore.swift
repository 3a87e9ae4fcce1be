import FoundationEssentials
import Glibc
import Model
import Support
import System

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

    package init(environment: [String: String]) throws(InputError) {
        (folders, bundle) = SystemStore.places(environment: environment)
        if let bundle, !FileManager.default.isReadableFile(atPath: bundle) {
            let role =
                bundle == environment["SSL_CERT_FILE"] ? "is named by SSL_CERT_FILE" : "holds this machine's roots"
            throw InputError(file: bundle, "\(role), and cannot be read")
        }
    }

    /// A change of the store changes one of these.
    package static func paths(environment: [String: String]) -> [String] {
        let (folders, bundle) = places(environment: environment)
        return folders + [bundle].compactMap(\.self)
    }

    /// `SSL_CERT_DIR` and `SSL_CERT_FILE` if either is set, else the distribution's own place.
    private static func places(environment: [String: String]) -> (folders: [String], bundle: String?) {
        let folders = environment["SSL_CERT_DIR"]?.split(separator: ":").map(String.init) ?? []
        let bundle = environment["SSL_CERT_FILE"].flatMap { $0.isEmpty ? nil : $0 }
        guard folders.isEmpty, bundle == nil else { return (folders, bundle) }
        let usual = ["/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/cert.pem"]
        return (["/etc/ssl/certs"], usual.first(where: FileManager.default.fileExists(atPath:)))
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
        return Files.namesIfListable(in: folder).contains { name in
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
        // One damaged root does not take the others with it.
        func blocks(_ bytes: [UInt8]) -> [[UInt8]]? { (try? PEMBlock.all(in: bytes, file: path))?.map(\.der) }
        let mark = Array("-----BEGIN".utf8)
        return blocks(Array(data)) ?? Array(data).split(separator: mark).flatMap { blocks(mark + $0) ?? [] }
    }
}

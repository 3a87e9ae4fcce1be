import PKI
import Support
import System

/// The lines with which a server names one certificate and its key.
package struct CertificateUse: Sendable {
    package struct Mention: Hashable, Sendable {
        package let path: String
        package let place: Place
    }

    /// Ends a circle of links.
    private static let mostLinks: Int = 16

    package let certificate: Mention
    /// Nil if the key is in the certificate's file.
    package var key: Mention?
    /// Apache's own file of intermediates.
    package var issuers: Mention?

    /// HAProxy looks beside a certificate's file for a key that is not in it.
    package var keyPath: String {
        if let key { return key.path }
        let beside = certificate.path + ".key"
        return Files.exists(beside) && !Files.holdsPrivateKey(certificate.path) ? beside : certificate.path
    }

    package var paths: [String] { [certificate.path, keyPath] + [issuers?.path].compactMap(\.self) }
    /// The server fills in a variable to get the path.
    package var isVariable: Bool { certificate.path.contains("$") }

    /// Whether the server gets to its certificate by way of one of `paths`.
    package func reads(oneOf paths: [String]) -> Bool {
        func inRealFolder(_ path: String) -> String {
            (Files.resolved(path.folder.joining(".")) ?? path.folder).joining(path.fileName)
        }
        let wanted = Set(paths.map(inRealFolder))
        let links = sequence(first: certificate.path) { path in Files.linkTarget(path).map(path.folder.joining) }
        return links.prefix(CertificateUse.mostLinks).contains { wanted.contains(inRealFolder($0)) }
    }
}

extension [Directive] {
    /// Pairs each certificate with the key that has its position in the same block.
    func uses(certificate: String, key: String, issuers: String = "", path: (String) -> String) -> [CertificateUse] {
        grouped(by: \.block).flatMap { block -> [CertificateUse] in
            func mentions(_ name: String) -> [CertificateUse.Mention] {
                block.filter { $0.name == name }.compactMap { directive in
                    directive.values.first.map {
                        CertificateUse.Mention(path: path($0), place: directive.place)
                    }
                }
            }
            let keys = mentions(key)
            return mentions(certificate).enumerated().map { index, mention in
                CertificateUse(certificate: mention, key: keys.dropFirst(index).first, issuers: mentions(issuers).first)
            }
        }.distinct(by: \.certificate)
    }
}

extension Files {
    package static func holdsPrivateKey(_ path: String) -> Bool {
        readIfPossible(path)?.mentions("PRIVATE KEY") == true
    }
}

extension KeyMaterial {
    /// For a file that is only one more way back or one more clue. What cannot be read is neither, and no claim rests on it.
    package static func ifUsable(at path: String, password: String? = nil) -> KeyMaterial? {
        Files.readIfPossible(path).flatMap { try? KeyMaterial($0, password: password) }
    }
}

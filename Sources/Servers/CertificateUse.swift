import Model
import Support
import System

/// The lines with which a server names one certificate and its key.
package struct CertificateUse: Sendable {
    package struct Mention: Hashable, Sendable {
        /// As the config has it. Nil if it names only the folder that holds the file.
        let written: String?
        package let path: String
        package let place: Place
    }

    /// Ends a circle of links.
    private static let mostLinks: Int = 16
    /// A path stands within this many lines from the start of its directive.
    private static let longestDirective: Int = 3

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

    package var format: InstallTarget.Format { key == nil ? .combined : .pair }
    /// The config has no line for this file alone.
    package var isInFolder: Bool { certificate.written == nil }

    /// Whether the server gets to its certificate by way of one of `paths`.
    package func reads(oneOf paths: [String]) -> Bool {
        func inRealFolder(_ path: String) -> String {
            (Files.resolved(path.folder.joining(".")) ?? path.folder).joining(path.fileName)
        }
        let wanted = Set(paths.map(inRealFolder))
        let links = sequence(first: certificate.path) { path in Files.linkTarget(path).map(path.folder.joining) }
        return links.prefix(CertificateUse.mostLinks).contains { wanted.contains(inRealFolder($0)) }
    }

    package func point(at target: InstallTarget, in edits: inout TextEdits) throws {
        try CertificateUse.replace(certificate, with: Files.absolute(target.chainPath), in: &edits)
        if let key { try CertificateUse.replace(key, with: Files.absolute(target.keyPath), in: &edits) }
        guard let issuers, let line = issuers.place.line else { return }
        try edits.edit(issuers.place.file) { lines in
            lines[line - 1].insert(
                contentsOf: "# ", at: lines[line - 1].firstIndex { !$0.isWhitespace } ?? lines[line - 1].startIndex)
        }
    }

    private static func replace(_ mention: Mention, with path: String, in edits: inout TextEdits) throws {
        guard let written = mention.written, let start = mention.place.line else { return }
        guard !path.contains(where: { $0.isWhitespace || "\"';#$".contains($0) }) else {
            throw InputError(
                file: path, "has a character that a server's config would misread; choose another `install_to`")
        }
        try edits.edit(mention.place.file) { lines in
            for index in lines.indices.dropFirst(start - 1).prefix(CertificateUse.longestDirective) {
                let line = lines[index]
                let whole = line.ranges(of: written).first { range in
                    [line[..<range.lowerBound].last, line[range.upperBound...].first].allSatisfy {
                        $0.map(" \t\"';".contains) ?? true
                    }
                }
                guard let whole else { continue }
                return lines[index].replaceSubrange(whole, with: path)
            }
            throw InputError(mention.place, "this line cannot be changed; point it at \(path) by hand")
        }
    }
}

extension [Directive] {
    /// Pairs each certificate with the key that has its position in the same block.
    func uses(certificate: String, key: String, issuers: String = "", path: (String) -> String) -> [CertificateUse] {
        grouped(by: \.block).flatMap { block -> [CertificateUse] in
            func mentions(_ name: String) -> [CertificateUse.Mention] {
                block.filter { $0.name == name }.compactMap { directive in
                    directive.values.first.map {
                        CertificateUse.Mention(written: $0, path: path($0), place: directive.place)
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
    package static func holdsPrivateKey(_ path: String) -> Bool { (try? read(path))?.mentions("PRIVATE KEY") == true }
}

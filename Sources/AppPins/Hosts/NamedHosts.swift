import Documents
import Model
import PKI
import SourceScan
import Support
import System
import Verdicts

/// Gives pinned patterns the hosts under them that an app's files spell out. It searches each file once.
package struct NamedHosts {
    private struct Question: Hashable {
        let reader: SourceReader
        let domains: [String]
    }

    /// Pictures, sounds, fonts, certificates and pages for people to read name no server that the app calls.
    private static let skippedEndings: [String] = [
        ".png", ".jpg", ".jpeg", ".webp", ".gif", ".svg", ".car", ".mp3", ".mp4", ".ogg", ".wav", ".ttf", ".otf",
        ".pdf",
        ".txt", ".md", ".html", ".cer", ".crt", ".der", ".pem", ".mobileprovision", ".xcent",
    ]
    /// These name the servers that the build calls.
    private static let lockFiles: [String] = [
        "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "packages.lock.json", "gradle-wrapper.properties",
        "verification-metadata.xml",
    ]

    private var known: [Question: [HostPort]] = [:]

    package init() {}

    /// `sources` are all of one release, whose files `readers` read.
    package mutating func adding(to sources: [PinSource], from readers: [SourceReader]) throws(InputError)
        -> [PinSource]
    {
        let patterns = sources.flatMap(\.policies).filter(\.constrains).map(\.pattern)
        let domains = patterns.filter { $0.includesSubdomains && Host(canonical: $0.name) != nil }.map(\.name).distinct
        guard !domains.isEmpty else { return sources }
        var hosts: [HostPort] = []
        for reader in readers {
            let question = Question(reader: reader, domains: domains)
            if known[question] == nil {
                known[question] = try NamedHosts.hosts(in: reader, HostSearch(domains: domains))
            }
            hosts += known[question] ?? []
        }
        return sources.map { source in
            let own = hosts.filter { name in
                source.policies(for: name.host).contains { $0.constrains && $0.pattern.reach != .everyHost }
            }
            guard !own.isEmpty else { return source }
            var draft = source.draft
            draft.namedHosts = ((draft.namedHosts ?? []) + own).distinct.sorted { $0.label < $1.label }
            return draft.finish()
        }
    }

    private static func hosts(in reader: SourceReader, _ search: HostSearch) throws(InputError) -> [HostPort] {
        let isFolder = Files.isFolder(reader.path)
        if isFolder ? ApplePackageFormat.isPackage(reader.path) : Files.starts(reader.path, with: "PK") {
            return try hosts(inPackage: reader, search)
        }
        let tree =
            isFolder
            ? try SourceTree(root: reader.path, flavor: reader.flavor, ignoring: reader.ignores)
            : SourceTree(only: reader.path, flavor: reader.flavor)
        let skipped = isFolder ? try tree.xcodeSettings().filesOfOtherBuilds.union(lockFiles) : []
        var found: [HostPort] = []
        for path in tree.paths
        where Files.size(path) > 0 && (!isFolder || tree.isOfRelease(path)) && !skipped.contains(path.fileName)
            && (SourceTree.isCode(path) || SettingsFormat.isSettings(path))
        {
            let file = try Files.read(path, limit: Limits.entryBytes)
            guard case let bytes = file.searchable[...], search.domains.contains(where: { bytes.find($0) != nil })
            else { continue }
            found +=
                bytes.count > Limits.fileBytes
                ? search.hosts(in: bytes, .binary)
                : (values(inPlist: file) ?? tree.strings(in: file)).flatMap(search.hosts)
        }
        return found
    }

    private static func hosts(inPackage reader: SourceReader, _ search: HostSearch) throws(InputError) -> [HostPort] {
        var found: [HostPort] = []
        try PackageFiles(path: reader.path).forEachEntry { files, entry, reported throws(InputError) in
            guard !skippedEndings.contains(where: entry.hasEnding),
                !entry.contains(compiledOnce(/META-INF\/|_CodeSignature\//)),
                !reader.ignores(reported)
            else { return }
            if files.size(of: entry) <= Limits.literalFileBytes,
                entry.hasEnding(".plist") || entry.fileName.hasPrefix(".env"),
                case let file = try files.read(entry)
            {
                found += (values(inPlist: file) ?? SettingsFile.lines(of: file)).flatMap(search.hosts)
                return
            }
            let medium: HostSearch.Medium = SourceTree.isPacked(entry) ? .packed : .binary
            try files.stream(entry, overlapping: HostSearch.longestMatch) { found += search.hosts(in: $0, medium) }
        }
        return found
    }

    /// Nil for any other file. The keys of a property list name the domains of settings, and not servers.
    private static func values(inPlist file: InputFile) -> [String]? {
        func texts(in node: Node) -> [String] {
            node.text.map { [$0] } ?? (node.list ?? node.entries?.map(\.value) ?? []).flatMap(texts)
        }
        return file.name.hasEnding(".plist") ? InfoPlist.root(ifReadable: file).map(texts) : nil
    }
}

import Documents
import PKI
import Support
import System
import Verdicts

/// The entries of a package, whether it is an archive or a folder.
struct PackageFiles {
    let name: String
    /// As `stands_for` and `ignore` name them.
    let entries: [String]
    private let archive: Archive?

    init(_ archive: Archive) {
        name = archive.name
        entries = archive.entries.filter { !$0.hasSuffix("/") }
        self.archive = archive
    }

    init(path: String) throws(InputError) {
        guard Files.isFolder(path) else {
            self.init(try Archive(path: path, size: Files.size(path)))
            return
        }
        self.init(
            folder: path, entries: try Files.walk(path) { _ in true }.compactMap { $0.removingPrefix(path.joining("")) }
        )
    }

    private init(folder: String, entries: [String]) {
        name = folder
        self.entries = entries
        archive = nil
    }

    func read(_ entry: String, limit: Int = Limits.fileBytes) throws(InputError) -> InputFile {
        if let archive {
            try archive.read(entry, limit: limit)
        } else {
            try Files.read(name.joining(entry), mayBeEmpty: true, limit: limit)
        }
    }

    func size(of entry: String) -> Int { archive?.size(of: entry) ?? Files.size(name.joining(entry)) }

    /// In windows that overlap, so that nothing as short as `overlap` is missed.
    func stream(_ entry: String, overlapping overlap: Int, to take: (ArraySlice<UInt8>) -> Void) throws(InputError) {
        if let archive {
            try archive.stream(entry, overlapping: overlap, to: take)
        } else {
            take(try read(entry, limit: Limits.entryBytes).bytes[...])
        }
    }

    func entry(_ entry: String, mentions words: [String]) throws(InputError) -> Bool {
        var isFound = false
        try stream(entry, overlapping: words.map(\.utf8.count).max() ?? 0) { window in
            isFound = isFound || words.contains { window.find($0) != nil }
        }
        return isFound
    }

    /// Every entry, and every entry of the APKs in a bundle and the JARs in a library. `visit` gets the name to report too.
    func forEachEntry(_ visit: (PackageFiles, _ entry: String, _ reported: String) throws(InputError) -> Void)
        throws(InputError)
    {
        var total = 0
        func count(_ files: PackageFiles) throws(InputError) {
            total += files.entries.reduce(0) { $0 + files.size(of: $1) }
            guard total <= Limits.archiveBytes else {
                throw InputError(file: name, "unpacks to more than the limit of \(Limits.archiveBytes >> 30) GiB")
            }
        }
        try count(self)
        for entry in entries {
            // An APK that is damaged is an error. Apps also give that ending to other data, which is searched as it is.
            guard entry.hasSuffix(".apk") || entry.hasSuffix(".jar"),
                case let file = try read(entry, limit: Limits.entryBytes),
                file.bytes.starts(with: "PK".utf8)
            else {
                try visit(self, entry, entry)
                continue
            }
            let inner = PackageFiles(try Archive(file))
            try count(inner)
            for own in inner.entries { try visit(inner, own, "\(entry)!\(own)") }
        }
    }

    func notingFlutter(in sources: [PinSource]) throws(InputError) -> [PinSource] {
        guard sources.contains(where: \.constrainsAnything),
            let code = entries.first(where: { $0.hasSuffix("/libapp.so") || $0.hasSuffix("App.framework/App") })
        else { return sources }
        let usesPlatform = try entry(code, mentions: IgnoredPlatformPins.platformClients.map { "package:" + $0 })
        return IgnoredPlatformPins.noted(in: sources, ifFlutter: !usesPlatform)
    }
}

import Documents
import PinReading
import Support
import System
import Verdicts

/// A tree's files are picked by the signs of pinning in them, and a damaged file may have lost those. So the files
/// that the platform itself takes pins from must be whole.
enum LostPinFiles {
    /// One gap for each that is not. The files in `read` showed a sign, and have been parsed.
    static func sources(among paths: [String], read: Set<String>) throws(InputError) -> [PinSource] {
        var gaps: [(path: String, what: String)] = []
        for path in paths where path.hasSuffix("Info.plist") && !read.contains(path) {
            if try isDamaged(path) { gaps.append((path, "what it pinned: it is empty, cut short or not checked out")) }
        }
        for manifest in paths where manifest.fileName == "AndroidManifest.xml" {
            let root = try Files.readIfPresent(manifest).flatMap { try? XML.root(of: $0) }
            let application = root?.children(named: "application").first
            let reference = application?.attributes.first { $0.key.hasSuffix("networkSecurityConfig") }?.value
            guard let name = reference?.removingPrefix("@xml/"), !name.lowercased().contains("debug") else { continue }
            let configs = paths.filter { $0.fileName == name + ".xml" && $0.folder.fileName.hasPrefix("xml") }
            if configs.isEmpty { gaps.append((manifest, "what @xml/\(name) pins: that file is not in the tree")) }
            gaps += configs.filter { !read.contains($0) }.map {
                ($0, "what it pinned: it is no network security config")
            }
        }
        return gaps.distinct(by: \.path).map { path, what in
            var draft = SourceDraft(file: path, client: .generic)
            draft.leaveOpen(at: Place(path), what, fix: "Restore the file, or give the built package.")
            return draft.finish()
        }
    }

    /// A property list in the old text form is not parsed, and passes.
    private static func isDamaged(_ path: String) throws(InputError) -> Bool {
        guard Files.size(path) > 0, !Files.starts(path, with: "version https://git-lfs") else { return true }
        let file = try Files.read(path)
        if PropertyList.isBinary(file) { return (try? PropertyList.binary(file)) == nil }
        return !file.opens(with: "{") && !file.opens(with: "/") && (try? XML.root(of: file)) == nil
    }
}

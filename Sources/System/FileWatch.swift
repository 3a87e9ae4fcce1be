import Glibc

/// Notices changes to files by looking, which also sees through renamed links and works on any file system.
package struct FileWatch: Sendable {
    private var accepted: [String: [Int]] = [:]
    private var latest: [String: [Int]] = [:]

    package init() {}

    /// Watches exactly these files and folders. One that is watched already keeps any change not yet reported.
    package mutating func watch(_ paths: some Sequence<String>) {
        accepted = Dictionary(paths.map { ($0, accepted[$0] ?? FileWatch.signature($0)) }) { first, _ in first }
    }

    /// The paths that have changed and then stood still since the last call, so that none is read half written.
    package mutating func changes() -> Set<String> {
        let now = Dictionary(uniqueKeysWithValues: accepted.keys.map { ($0, FileWatch.signature($0)) })
        let changed = now.filter { $1 != accepted[$0] && $1 == latest[$0] }
        accepted.merge(changed) { $1 }
        latest = now
        return Set(changed.keys)
    }

    /// Changes whenever one of these files does, or the list itself.
    package static func signature(ofFiles paths: [String]) -> Int {
        var hasher = Hasher()
        for path in paths {
            hasher.combine(path)
            hasher.combine(signature(ofFile: path))
        }
        return hasher.finalize()
    }

    private static func signature(_ path: String) -> [Int] {
        ([path] + (Files.isFolder(path) ? Files.namesIfListable(in: path).map(path.joining) : [])).flatMap(
            signature(ofFile:))
    }

    private static func signature(ofFile path: String) -> [Int] {
        var status = stat()
        guard stat(path, &status) == 0 else { return [] }
        return [Int(truncatingIfNeeded: status.st_ino), status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec]
    }
}

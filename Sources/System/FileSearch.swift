import Glibc
import Support

/// Finding files. A folder that may hold some, and cannot be listed, is an error.
extension Files {
    /// All but the folders under a folder, in order, with empty files and broken links. A link to a folder is followed
    /// only if it leads neither into what is walked anyway nor to a folder above that.
    package static func walk(_ root: String, entering isWanted: (String) -> Bool) throws(InputError) -> [String] {
        var covered = [(resolved(root) ?? root).joining("")]
        func leadsToUnwalkedFolder(_ link: String) -> Bool {
            guard let target = resolved(link)?.joining(""),
                !covered.contains(where: { target.hasPrefix($0) || $0.hasPrefix(target) })
            else { return false }
            covered.append(target)
            return true
        }
        func files(in folder: String) throws(InputError) -> [String] {
            try requireListable(folder)
            var found: [String] = []
            for path in try paths(in: folder) {
                var status = stat()
                let isLink = lstat(path, &status) == 0 && status.st_mode & S_IFMT == S_IFLNK
                if isFolder(path) {
                    if isWanted(path), !isLink || leadsToUnwalkedFolder(path) { found += try files(in: path) }
                } else if isLink, closedFolder(above: path) != nil {
                    if isWanted(path) { try requireListable(path) }
                } else {
                    found.append(path)
                }
            }
            return found
        }
        return try files(in: root)
    }

    /// The paths that a shell pattern matches, sorted.
    package static func matching(_ pattern: String) throws(InputError) -> [String] {
        if pattern.contains(where: "*?[".contains), pattern.folder != "" {
            for folder in try matching(pattern.folder) where isFolder(folder) { try requireListable(folder) }
        }
        var found = glob_t()
        defer { globfree(&found) }
        guard glob(pattern, 0, nil, &found) == 0 else { return [] }
        return (0..<Int(found.gl_pathc)).compactMap { found.gl_pathv[$0].map { String(cString: $0) } }
    }
}

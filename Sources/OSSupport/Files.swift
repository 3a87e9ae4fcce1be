import FoundationEssentials
import Glibc
import PinCore

/// The C library's words for `errno`.
package func systemError(_ code: Int32 = errno) -> String {
    let text = String(cString: strerror(code))
    return text.prefix(1).lowercased() + text.dropFirst()
}

/// Reading files and folders.
package enum Files {
    /// Reads a whole file, or stdin for `-`. An empty file is an error unless `mayBeEmpty`.
    package static func read(_ path: String, mayBeEmpty: Bool = false, limit: Int = Limits.fileBytes) throws(InputError)
        -> InputFile
    {
        let name = path == "-" ? "stdin" : path
        // Opened without blocking, so that a named pipe with no writer reads as empty instead of hanging.
        let descriptor = path == "-" ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)
        guard descriptor >= 0 else { throw InputError(file: name, "cannot be read: \(systemError())") }
        defer { if path != "-" { close(descriptor) } }
        if path != "-" { _ = fcntl(descriptor, F_SETFL, 0) }
        var bytes: [UInt8] = []
        var buffer = [UInt8](repeating: 0, count: 65_536)
        while case let count = Glibc.read(descriptor, &buffer, buffer.count), count != 0 {
            if count < 0, errno == EINTR { continue }
            guard count > 0 else { throw InputError(file: name, "cannot be read: \(systemError())") }
            bytes += buffer[..<count]
            guard bytes.count <= limit else { throw InputError(file: name, overLimit: limit) }
        }
        guard mayBeEmpty || !bytes.isEmpty else { throw InputError(file: name, "is empty") }
        return InputFile(name: name, bytes: bytes)
    }

    /// True also if a folder on the way may not be searched, so that reading it then reports that cause.
    package static func exists(_ path: String) -> Bool { access(path, F_OK) == 0 || errno == EACCES }

    /// The folder on the way to `path` that this user may not search, if there is one.
    package static func closedFolder(above path: String) -> String? {
        guard access(path, F_OK) != 0, errno == EACCES else { return nil }
        return closedFolder(above: path.folder) ?? path.folder
    }

    package static func isFolder(_ path: String) -> Bool {
        var status = stat()
        return stat(path, &status) == 0 && status.st_mode & S_IFMT == S_IFDIR
    }

    /// The names in a folder, sorted. None if it cannot be listed.
    package static func names(in folder: String) -> [String] {
        ((try? FileManager.default.contentsOfDirectory(atPath: folder)) ?? []).sorted()
    }

    /// Tells a folder that this user may not list from an empty one.
    package static func requireListable(_ folder: String) throws(InputError) {
        guard access(folder, R_OK | X_OK) == 0 else {
            throw InputError(file: folder, "cannot be read: \(systemError())")
        }
    }

    package static func size(_ path: String) -> Int {
        var status = stat()
        return stat(path, &status) == 0 && status.st_mode & S_IFMT == S_IFREG ? status.st_size : 0
    }

    /// False for anything but a plain file, since a pipe could not be read again.
    package static func starts(_ path: String, with text: String) -> Bool {
        guard size(path) > 0, case let descriptor = open(path, O_RDONLY | O_CLOEXEC), descriptor >= 0 else {
            return false
        }
        defer { close(descriptor) }
        var head = [UInt8](repeating: 0, count: text.utf8.count)
        return Glibc.read(descriptor, &head, head.count) == head.count && head.elementsEqual(text.utf8)
    }

    /// The files under a folder, in order. A link to a folder is followed only if it leads to new ground: not into
    /// what is walked anyway, and not to a folder above that. A folder that cannot be listed is an error.
    package static func walk(_ root: String, entering isWanted: (String) -> Bool) throws(InputError) -> [String] {
        var covered = [(resolved(root) ?? root).joining("")]
        func isNewGround(_ link: String) -> Bool {
            guard let target = resolved(link)?.joining(""),
                !covered.contains(where: { target.hasPrefix($0) || $0.hasPrefix(target) })
            else { return false }
            covered.append(target)
            return true
        }
        func files(in folder: String) throws(InputError) -> [String] {
            try requireListable(folder)
            var found: [String] = []
            for path in names(in: folder).map(folder.joining) {
                var status = stat()
                let isLink = lstat(path, &status) == 0 && status.st_mode & S_IFMT == S_IFLNK
                if size(path) > 0 {
                    found.append(path)
                } else if isFolder(path), isWanted(path), !isLink || isNewGround(path) {
                    found += try files(in: path)
                }
            }
            return found
        }
        return try files(in: root)
    }

    /// The paths that a shell pattern matches, sorted.
    package static func matching(_ pattern: String) -> [String] {
        var found = glob_t()
        defer { globfree(&found) }
        guard glob(pattern, 0, nil, &found) == 0 else { return [] }
        return (0..<Int(found.gl_pathc)).compactMap { found.gl_pathv[$0].map { String(cString: $0) } }
    }

    /// The absolute path with every link followed, if it exists.
    package static func resolved(_ path: String) -> String? {
        guard let real = realpath(path, nil) else { return nil }
        defer { free(real) }
        return String(cString: real)
    }
}

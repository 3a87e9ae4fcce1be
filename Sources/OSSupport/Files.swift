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
    package static func read(_ path: String, mayBeEmpty: Bool = false) throws(InputError) -> InputFile {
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
            guard bytes.count <= Limits.fileBytes else {
                throw InputError(file: name, "is over the limit of \(Limits.fileBytes >> 20) MiB")
            }
        }
        guard mayBeEmpty || !bytes.isEmpty else { throw InputError(file: name, "is empty") }
        return InputFile(name: name, bytes: bytes)
    }

    /// True also if a folder on the way may not be searched, so that reading it then reports that cause.
    package static func exists(_ path: String) -> Bool { access(path, F_OK) == 0 || errno == EACCES }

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

    /// The files under a folder, in order. Links to folders are not followed, so there is no loop.
    package static func walk(_ folder: String, entering isWanted: (String) -> Bool) -> [String] {
        names(in: folder).map(folder.joining).flatMap { path -> [String] in
            var status = stat()
            guard lstat(path, &status) == 0, status.st_mode & S_IFMT == S_IFDIR else {
                return size(path) > 0 ? [path] : []
            }
            return isWanted(path) ? walk(path, entering: isWanted) : []
        }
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

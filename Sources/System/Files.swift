import FoundationEssentials
import Glibc
import Support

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
        guard !path.fileName.looksLikeKey && !path.looksLikeKey || exists(path) else {
            throw InputError(file: "(a pasted key)", "stands where the name of its file belongs")
        }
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

    /// Nil if nothing is there. A file that is there and cannot be read is an error.
    package static func readIfPresent(_ path: String) throws(InputError) -> InputFile? {
        exists(path) ? try read(path, mayBeEmpty: true) : nil
    }

    /// For a caller that claims nothing about a file which it cannot read, and takes the careful way without it.
    package static func readIfPossible(_ path: String) -> InputFile? {
        do { return try read(path) } catch { return nil }
    }

    /// True also if a folder on the way may not be searched, so that reading it then reports that cause.
    package static func exists(_ path: String) -> Bool { access(path, F_OK) == 0 || errno == EACCES }

    /// The folder on the way to `path` that this user may not search, if there is one.
    package static func closedFolder(above path: String) -> String? {
        guard access(path, F_OK) != 0, errno == EACCES else { return nil }
        return closedFolder(above: path.folder) ?? path.folder
    }

    package static func isExecutable(_ path: String) -> Bool { size(path) > 0 && access(path, X_OK) == 0 }

    /// The full path of a program, also where `PATH` lacks the administrator's folders, as under cron.
    package static func program(_ name: String, environment: [String: String]) -> String {
        let folders = (environment["PATH"] ?? "").split(separator: ":").map(String.init) + ["/usr/sbin", "/usr/bin"]
        return folders.map { $0.joining(name) }.first { $0.hasPrefix("/") && isExecutable($0) } ?? name
    }

    /// What a link names. Nil for anything else.
    package static func linkTarget(_ path: String) -> String? {
        try? FileManager.default.destinationOfSymbolicLink(atPath: path)
    }

    package static func isFolder(_ path: String) -> Bool {
        var status = stat()
        return stat(path, &status) == 0 && status.st_mode & S_IFMT == S_IFDIR
    }

    /// The names in a folder, sorted. None if it is absent, and an error if it cannot be listed.
    package static func names(in folder: String) throws(InputError) -> [String] {
        guard isFolder(folder) || closedFolder(above: folder) != nil else { return [] }
        try requireListable(folder)
        do { return try FileManager.default.contentsOfDirectory(atPath: folder).sorted() } catch {
            throw InputError(file: folder, "cannot be listed: \(error)")
        }
    }

    /// For a caller that claims nothing about a folder which it cannot list, such as one of old pairs to go back to.
    package static func namesIfListable(in folder: String) -> [String] {
        do { return try names(in: folder) } catch { return [] }
    }

    package static func paths(in folder: String) throws(InputError) -> [String] {
        try names(in: folder).map(folder.joining)
    }

    /// Whether something may be at `path` that this user is not allowed to read.
    package static func isDenied(_ path: String) -> Bool {
        access(path, isFolder(path) ? R_OK | X_OK : R_OK) != 0 && errno == EACCES
    }

    /// Links are followed. A path that does not exist is compared as it is written.
    package static func isSame(_ path: String, _ other: String) -> Bool {
        (resolved(path) ?? path) == (resolved(other) ?? other)
    }

    /// A plain file that somebody may run.
    package static func isProgram(_ path: String) -> Bool {
        var status = stat()
        return stat(path, &status) == 0 && status.st_mode & S_IFMT == S_IFREG && status.st_mode & 0o111 != 0
    }

    /// Tells a folder that this user may not list from an empty one.
    package static func requireListable(_ folder: String) throws(InputError) {
        guard access(folder, R_OK | X_OK) == 0 else {
            throw InputError(file: folder, "cannot be read: \(systemError())")
        }
    }

    /// The device and the inode, which tell a file from another that has taken its name. Nil if there is none.
    package static func identity(_ path: String) -> [UInt]? {
        var status = stat()
        return stat(path, &status) == 0 ? [UInt(status.st_dev), UInt(status.st_ino)] : nil
    }

    package static func size(_ path: String) -> Int {
        var status = stat()
        return stat(path, &status) == 0 && status.st_mode & S_IFMT == S_IFREG ? status.st_size : 0
    }

    package static func modified(_ path: String) -> Date? {
        var status = stat()
        return stat(path, &status) == 0
            ? Date(timeIntervalSince1970: Double(status.st_mtim.tv_sec) + Double(status.st_mtim.tv_nsec) / 1e9) : nil
    }

    /// False for anything but a plain file, since a pipe could not be read again.
    package static func starts(_ path: String, with text: String) -> Bool {
        head(of: path, count: text.utf8.count).elementsEqual(text.utf8)
    }

    /// At most `count` bytes from its start. None if it cannot be read.
    package static func head(of path: String, count: Int) -> [UInt8] {
        guard size(path) > 0, case let descriptor = open(path, O_RDONLY | O_CLOEXEC), descriptor >= 0 else { return [] }
        defer { close(descriptor) }
        var head = [UInt8](repeating: 0, count: count)
        let taken = Glibc.read(descriptor, &head, count)
        return Array(head.prefix(max(0, taken)))
    }

    package static func isCompiled(_ path: String) -> Bool { starts(path, with: "\u{7F}ELF") }

    /// The path from `/`, with its last part left as it is.
    package static func absolute(_ path: String) -> String {
        path.hasPrefix("/")
            ? path
            : (resolved(path.folder.joining(".")) ?? (resolved(".") ?? "").joining(path.folder)).joining(path.fileName)
    }

    /// The absolute path with every link followed, if it exists.
    package static func resolved(_ path: String) -> String? {
        guard let real = realpath(path, nil) else { return nil }
        defer { free(real) }
        return String(cString: real)
    }
}

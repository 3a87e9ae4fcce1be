import FoundationEssentials
import Glibc
import Support

extension Files {
    /// Writes to a temporary file, syncs it and renames it, so that a reader sees the old content or the new.
    package static func write(_ bytes: [UInt8], to path: String, mode: mode_t = 0o644, access: FileAccess? = nil)
        throws(InputError)
    {
        guard !isStream(path) else { throw InputError(file: path, "is a device or a pipe, and cannot be replaced") }
        let temporary = path.folder.joining(".\(path.fileName).\(getpid()).\(UInt32.random(in: 0...(.max)))")
        let descriptor = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, access == nil ? mode : 0o600)
        guard descriptor >= 0 else { throw InputError(file: path, "cannot be written: \(systemError())") }
        defer { close(descriptor) }
        guard access?.give(to: descriptor) != false, writeAll(bytes, to: descriptor), fsync(descriptor) == 0,
            rename(temporary, path) == 0
        else {
            let cause = systemError()
            unlink(temporary)
            throw InputError(file: path, "cannot be written: \(cause)")
        }
    }

    /// A device, a pipe or an open descriptor. A file that is renamed over it would take its place for every program.
    package static func isStream(_ path: String) -> Bool {
        var status = stat()
        return ["/dev/std", "/dev/fd/", "/proc/self/fd/"].contains(where: path.hasPrefix)
            || stat(path, &status) == 0 && ![S_IFREG, S_IFDIR].contains(status.st_mode & S_IFMT)
    }

    package static func send(_ bytes: [UInt8], toStream path: String) throws(InputError) {
        let descriptor = open(path, O_WRONLY | O_APPEND | O_CLOEXEC)
        defer { if descriptor >= 0 { close(descriptor) } }
        guard descriptor >= 0, writeAll(bytes, to: descriptor) else {
            throw InputError(file: path, "cannot be written: \(systemError())")
        }
    }

    /// Changes a file's content and keeps the file, so that a bind mount of it follows. It is never empty or half new:
    /// one write covers all of the old content, with line ends where the new is shorter.
    package static func overwrite(_ path: String, with bytes: [UInt8]) throws(InputError) {
        let padded = bytes + [UInt8](repeating: UInt8(ascii: "\n"), count: max(0, size(path) - bytes.count))
        let descriptor = open(path, O_WRONLY | O_CLOEXEC | O_NONBLOCK)
        guard descriptor >= 0 else { throw InputError(file: path, "cannot be written: \(systemError())") }
        defer { close(descriptor) }
        errno = posix_fallocate(descriptor, 0, max(1, padded.count))
        guard errno == 0, writeAll(padded, to: descriptor), ftruncate(descriptor, bytes.count) == 0,
            fsync(descriptor) == 0
        else { throw InputError(file: path, "cannot be written: \(systemError())") }
    }

    package static func move(_ path: String, to other: String) throws(InputError) {
        guard rename(path, other) == 0 else { throw InputError(file: other, "cannot be written: \(systemError())") }
        sync(folder: other.folder.joining("."))
    }

    /// Makes `path` a link in one step, whatever was there.
    package static func link(_ path: String, to target: String) throws(InputError) {
        let temporary = path.folder.joining(".new-link")
        unlink(temporary)
        guard symlink(target, temporary) == 0, rename(temporary, path) == 0 else {
            throw InputError(file: path, "cannot be replaced: \(systemError())")
        }
        sync(folder: path.folder.joining("."))
    }

    /// Makes the names in a folder outlast a loss of power, and gives it any `access`.
    package static func sync(folder: String, access: FileAccess? = nil) {
        let descriptor = open(folder, O_RDONLY | O_CLOEXEC)
        _ = access?.give(to: descriptor)
        fsync(descriptor)
        close(descriptor)
    }

    package static func makeFolder(_ path: String, mode: mode_t = 0o755) throws(InputError) {
        guard !path.isEmpty, !isFolder(path) else { return }
        try makeFolder(path.folder)
        guard mkdir(path, mode) == 0 || (errno == EEXIST && isFolder(path)) else {
            throw InputError(file: path, "cannot be made a folder: \(systemError())")
        }
    }

    /// Makes a folder that only this user can enter. One that is there must be such a folder, and no link.
    package static func makePrivateFolder(_ path: String) throws(InputError) {
        try makeFolder(path, mode: 0o700)
        var status = stat()
        guard lstat(path, &status) == 0, status.st_mode & S_IFMT == S_IFDIR, status.st_uid == geteuid(),
            status.st_mode & 0o077 == 0
        else { throw InputError(file: path, "is open to other users") }
    }

    /// Makes an empty file for this user alone, unless there is one. One with the mode that files get by default is closed.
    package static func makePrivateFile(_ path: String) {
        var status = stat()
        if stat(path, &status) == 0, status.st_mode == S_IFREG | 0o644 { chmod(path, 0o600) }
        // Closing a file that was there would drop this process's locks on it.
        if case let descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0o600), descriptor >= 0 {
            close(descriptor)
        }
    }

    /// Throws unless this user may write the file, if there is one, and make others beside it.
    package static func requireWritable(_ path: String) throws(InputError) {
        for place in [path, path.folder.joining(".")] where access(place, W_OK) != 0 && errno != ENOENT {
            throw InputError(file: path, "cannot be written: \(systemError())")
        }
    }

    /// Whether this user may write the file, or make it and the folders above it.
    package static func canWrite(_ path: String) -> Bool {
        let above = sequence(first: absolute(path).folder) { $0.count > 1 ? $0.folder : nil }
        return ([path].filter(exists) + above.filter(exists).prefix(1)).allSatisfy { access($0, W_OK) == 0 }
    }

    /// A new folder inside `parent`, by default for this user alone.
    package static func makeUniqueFolder(in parent: String, prefix: String, mode: mode_t = 0o700) throws(InputError)
        -> String
    {
        var template = Array(parent.joining(prefix + "XXXXXX").utf8CString)
        guard mkdtemp(&template) != nil, chmod(template, mode) == 0 else {
            throw InputError(file: parent, "cannot be written: \(systemError())")
        }
        return String(zeroTerminated: template)
    }

    package static func remove(_ path: String) { try? FileManager.default.removeItem(atPath: path) }
}

/// Returns false, with `errno` set, if not everything could be written.
@discardableResult
package func writeAll(_ bytes: [UInt8], to descriptor: Int32) -> Bool {
    var rest = bytes[...]
    while !rest.isEmpty {
        let count = rest.withUnsafeBytes { write(descriptor, $0.baseAddress, $0.count) }
        if count >= 0 {
            rest = rest.dropFirst(count)
        } else if errno == EAGAIN {
            var waiting = pollfd(fd: descriptor, events: Int16(POLLOUT), revents: 0)
            poll(&waiting, 1, -1)
        } else if errno != EINTR {
            return false
        }
    }
    return true
}

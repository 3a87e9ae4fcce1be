import FoundationEssentials
import Glibc
import Support

extension Files {
    /// Writes to a temporary file, syncs it and renames it, so that a reader sees the old content or the new.
    package static func write(_ bytes: [UInt8], to path: String, mode: mode_t = 0o644) throws(InputError) {
        let temporary = path.folder.joining(".\(path.fileName).\(getpid()).\(UInt32.random(in: 0...(.max)))")
        let descriptor = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode)
        guard descriptor >= 0 else { throw InputError(file: path, "cannot be written: \(systemError())") }
        defer { close(descriptor) }
        guard writeAll(bytes, to: descriptor), fsync(descriptor) == 0, rename(temporary, path) == 0 else {
            let cause = systemError()
            unlink(temporary)
            throw InputError(file: path, "cannot be written: \(cause)")
        }
    }

    package static func makeFolder(_ path: String, mode: mode_t = 0o755) throws(InputError) {
        guard !path.isEmpty, !isFolder(path) else { return }
        try makeFolder(path.folder)
        guard mkdir(path, mode) == 0 || (errno == EEXIST && isFolder(path)) else {
            throw InputError(file: path, "cannot be made a folder: \(systemError())")
        }
    }

    /// A new folder, for this user alone, inside `parent`.
    package static func makeUniqueFolder(in parent: String, prefix: String) throws(InputError) -> String {
        var template = Array(parent.joining(prefix + "XXXXXX").utf8CString)
        guard mkdtemp(&template) != nil else { throw InputError(file: parent, "cannot be written: \(systemError())") }
        return String(decoding: template.dropLast().map(UInt8.init(bitPattern:)), as: UTF8.self)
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

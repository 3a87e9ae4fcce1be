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

    /// The absolute path with every link followed, if it exists.
    package static func resolved(_ path: String) -> String? {
        guard let real = realpath(path, nil) else { return nil }
        defer { free(real) }
        return String(cString: real)
    }
}

extension String {
    /// The folder that holds this path; empty for a bare name.
    package var folder: String {
        guard let slash = withoutTrailingSlash.lastIndex(of: "/") else { return "" }
        return slash == startIndex ? "/" : String(self[..<slash])
    }

    package var fileName: String { String(split(separator: "/").last ?? "") }

    /// `path` as seen from this folder.
    package func joining(_ path: String) -> String {
        path.hasPrefix("/") || isEmpty || self == "." ? path : (hasSuffix("/") ? self : self + "/") + path
    }

    private var withoutTrailingSlash: Substring { count > 1 && hasSuffix("/") ? dropLast() : self[...] }
}

import CLinux
import Glibc

/// A lock between processes, which ends with its holder however that dies.
package final class FileLock {
    private let descriptor: Int32

    /// If the file cannot be made, there is no lock, and the work goes on without one.
    package init(path: String) { descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0o600) }

    package init(folder: String) { descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC) }

    deinit { if descriptor >= 0 { close(descriptor) } }

    /// False if another process holds it.
    package func take() -> Bool { flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK }

    /// Holds it beside others that do the same, if all of them give the same `name`. Returns theirs otherwise.
    package func share(as name: String) -> String? {
        guard descriptor >= 0 else { return nil }
        if take(), ftruncate(descriptor, 0) == 0 { _ = pwrite(descriptor, name, name.utf8.count, 0) }
        flock(descriptor, LOCK_SH)
        var bytes = [UInt8](repeating: 0, count: Int(PATH_MAX))
        let count = pread(descriptor, &bytes, bytes.count, 0)
        let holder = String(decoding: bytes.prefix(max(0, count)), as: UTF8.self)
        return holder.isEmpty || holder == name ? nil : holder
    }

    package func take(within seconds: Double) -> Bool {
        let deadline = steadySeconds() + seconds
        while !take() {
            guard steadySeconds() < deadline else { return false }
            pause(seconds: 0.01)
        }
        return true
    }
}

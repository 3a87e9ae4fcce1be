import CLinux
import Glibc

/// A lock between processes, which ends with its holder however that dies.
package final class FileLock {
    private let descriptor: Int32

    /// If the file cannot be made, there is no lock, and the work goes on without one.
    package init(path: String) { descriptor = open(path, O_RDONLY | O_CREAT | O_CLOEXEC, 0o600) }

    deinit { if descriptor >= 0 { close(descriptor) } }

    /// False if another process holds it.
    package func take() -> Bool { flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK }
}

import CLinux
import Glibc

/// A lock between processes, which ends with its holder however that dies.
package final class FileLock {
    private let descriptor: Int32

    /// If the file cannot be made, there is no lock, and the work goes on without one.
    package init(path: String) { descriptor = open(path, O_RDONLY | O_CREAT | O_CLOEXEC, 0o600) }

    package init(folder: String) { descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC) }

    deinit { if descriptor >= 0 { close(descriptor) } }

    /// False if another process holds it.
    package func take() -> Bool { flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK }

    package func take(within seconds: Double) -> Bool {
        let deadline = steadySeconds() + seconds
        while !take() {
            guard steadySeconds() < deadline else { return false }
            pause(seconds: 0.01)
        }
        return true
    }
}

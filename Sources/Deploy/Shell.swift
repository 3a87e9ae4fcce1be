import Loading
import System

extension LoadedConfig {
    /// Nil if the command exits 0, and otherwise what went wrong, with the config's secrets masked.
    func run(shell command: String, timeout: Double) async -> String? {
        await offPool {
            Child.run(["/bin/sh", "-c", command], environment: options.environment, masking: secrets, timeout: timeout)
        }
    }
}

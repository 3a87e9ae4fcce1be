import Config
import Loading
import Support

/// Tries every channel of the config.
package enum AlertsTest {
    package static func run(_ options: Options) async throws -> [(channel: String, cause: String?)] {
        let (config, path) = try LoadedConfig.config(for: options)
        guard !config.channels.isEmpty else { throw Failure.usage("the config lists no channel under `alerts`") }
        let notifier = Notifier(config, path: path, options: options)
        if let error = notifier.errors.first { throw error }
        return await notifier.test()
    }
}

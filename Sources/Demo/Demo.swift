import Channels
import Checks
import Lab
import Loading
import Monitor
import Support
import System

/// The lab, running: its servers and its files. Both go when it is released, unless the files are to be kept.
package final class Demo: Sendable {
    package let folder: String
    package let loaded: LoadedConfig
    private let byDevice: LoadedConfig
    package let scenarios: [(title: String, host: String)]
    package let apps: [(name: String, title: String)] = PinLab.apps
    private let servers: [LabServer]
    private let isKept: Bool

    package init(keepIn kept: String?, environment: [String: String]) throws {
        if let kept, try !Files.names(in: kept).isEmpty {
            throw InputError(file: kept, "is not empty; give --keep a new or empty folder")
        }
        let lab = try PinLab()
        servers = try (lab.scenarios + [lab.split]).map { try LabServer($0.chain) }
        scenarios = lab.scenarios.map { ($0.title, $0.host) }
        isKept = kept != nil
        folder = try kept ?? Files.makeUniqueFolder(in: environment["TMPDIR"] ?? "/tmp", prefix: "pinwatch-demo.")
        // With no environment there is no proxy, so nothing leaves this machine.
        var options = Options(environment: [:], channelForms: serviceForms)
        let paths = try lab.write(to: folder, addresses: servers.map(\.address))
        options.config = paths.config
        loaded = try LoadedConfig(options)
        options.config = paths.devices
        byDevice = try LoadedConfig(options)
    }

    deinit { if !isKept { Files.remove(folder) } }

    package func check() async throws -> (byApp: Evaluation, byDevice: Evaluation) {
        defer { withExtendedLifetime(servers) {} }
        return (try await Check(loaded).run(), try await Check(byDevice).run())
    }
}

import Arguments
import Daemon
import Loading
import System

enum DaemonCommand: Command {
    private static let open: Flag = Flag(
        "listen-without-token", help: "Serve an address other than loopback to anyone who can reach it.")
    private static let stateless: Flag = Flag(
        "stateless", help: "Probe only when /probe is asked; keep no state and send no alert.")

    static let spec: CommandSpec = CommandSpec(
        "daemon", summary: "Probe on a schedule, send alerts, and serve the dashboard and metrics.",
        details:
            "It serves /, /api/status, /healthz, /metrics and /probe?target=HOST:PORT. SIGHUP reloads the config, and SIGTERM stops it.",
        flags: [.listen, open, stateless, .config, .app, .pin, .caFile, .device, .state] + .probing,
        examples: [
            "With the dashboard at http://127.0.0.1:7469/": "daemon",
            "As a replica behind Prometheus": "daemon --stateless --listen 0.0.0.0:7469",
        ])

    static func run(_ invocation: Invocation, console: Console) async throws -> Int32 {
        var daemonOptions = DaemonOptions()
        daemonOptions.listen = try invocation.listenAddress()
        daemonOptions.mayListenWithoutToken = invocation.has(open)
        daemonOptions.isStateless = invocation.has(stateless)
        var options = try invocation.options(console, for: daemonOptions.isStateless ? .acting : .recording)
        options.watchesFiles = true

        var daemon = try await Daemon(try LoadedConfig(options), daemonOptions)
        await daemon.run()
        // Ends here, without waiting for requests that are still being served.
        return withExtendedLifetime(daemon) { () -> Int32 in ThisProcess.exit(0) }
    }
}

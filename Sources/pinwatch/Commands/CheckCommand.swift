import Arguments
import Monitor
import PinCore

enum CheckCommand: Command {
    private static let notify: Flag = Flag(
        "notify", help: "Send the config's alerts. With a state file, each is sent once.")

    static let spec: CommandSpec = CommandSpec(
        "check", operands: "[HOST[:PORT] ...]", count: 0...(.max),
        summary: "Probe hosts and tell which releases are locked out.",
        details: """
            Every address of each host is asked for its ECDSA and its RSA certificate, and each chain is judged as \
            each release would judge it. With no HOST, it checks the config's endpoints and every exact host that \
            an app pins.
            """, flags: .fleet + .probing + [notify, .state, .findingsFormat, .failOn(default: .warning), .verbose],
        examples: [
            "Everything in ./pinwatch.yaml": "check",
            "One host against two apps": "check api.example.com --app Info.plist --app network_security_config.xml",
            "One node, before it takes traffic": "check api.example.com --connect 192.0.2.10:443",
        ])

    static func run(_ invocation: Invocation, console: Console) async throws -> Int32 {
        let hosts = try invocation.hosts()
        let setup = try await LoadedConfig(try invocation.options(console)).withRemotePins()
        let report = try await setup.check(hosts, notifies: invocation.has(notify), progress: console.progress()).report
        if invocation.has(notify), setup.statePath == nil {
            console.complain("note: no `state` is set, so every run sends its alerts again")
        }
        return try console.finish(report, invocation, failOn: .warning)
    }
}

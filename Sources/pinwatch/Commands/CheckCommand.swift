import Arguments
import Loading
import Model
import UseCases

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
        let loaded = try LoadedConfig(try invocation.options(console))
        let evaluation = try await Check(loaded, progress: console.progress()).run(
            hosts: hosts, notifies: invocation.has(notify))
        if invocation.has(notify), loaded.state.path == nil {
            console.complain("note: no `state` is set, so every run sends its alerts again")
        }
        return try console.finish(evaluation, invocation, failOn: .warning)
    }
}

import Arguments
import Monitor

enum CheckCommand: Command {
    static let spec: CommandSpec = CommandSpec(
        "check", operands: "[HOST[:PORT] ...]", count: 0...(.max),
        summary: "Probe hosts and tell which releases are locked out.",
        details: """
            Every address of each host is asked for its ECDSA and its RSA certificate, and each chain is judged as \
            each release would judge it. With no HOST, it checks the config's endpoints and every exact host that \
            an app pins.
            """, flags: .fleet + .probing + [.state, .findingsFormat, .failOn(default: .warning), .verbose],
        examples: [
            "Everything in ./pinwatch.yaml": "check",
            "One host against two apps": "check api.example.com --app Info.plist --app network_security_config.xml",
            "One node, before it takes traffic": "check api.example.com --connect 192.0.2.10:443",
        ])

    static func run(_ invocation: Invocation, console: Console) async throws -> Int32 {
        let hosts = try invocation.hosts()
        let report = try await Setup(try invocation.options(console)).check(hosts, progress: console.progress())
        return try console.finish(report, invocation, failOn: .warning)
    }
}

import Arguments
import Deploy
import Loading
import Model
import Monitor

enum CheckCommand: Command {
    private static let notify: Flag = Flag(
        "notify", help: "Send the config's alerts, each once, and do what `hook --follow-up` does.")

    static let spec: CommandSpec = CommandSpec(
        "check", operands: "[HOST[:PORT] ...]", count: 0...(.max),
        summary: "Probe hosts and tell which releases are locked out.",
        details: """
            Every address of each host is asked for its ECDSA and its RSA certificate, and each chain is judged as \
            each release would judge it. With no HOST, it checks the config's endpoints and every pinned host that \
            an app names. For a server with STARTTLS, write smtp://HOST, imap://HOST, xmpp://HOST or postgres://HOST.
            """, flags: .catalog + .probing + [notify, .state, .findingsFormat, .failOn(default: .warning), .verbose],
        examples: [
            "Everything in ./pinwatch.yaml": "check",
            "One host against two apps": "check api.example.com --app Info.plist --app network_security_config.xml",
            "One node, before it takes traffic": "check api.example.com --connect 192.0.2.10:443",
        ])

    static func run(_ invocation: Invocation, console: Console) async throws -> Int32 {
        let hosts = try invocation.hosts()
        let options = try invocation.options(console, for: invocation.has(notify) ? .recording : .judging)
        let loaded = invocation.has(notify) ? try LoadedConfig(unattended: options) : try LoadedConfig(options)
        if invocation.has(notify), hosts.isEmpty, options.at == nil {
            let (done, errors) = await ManualHook.followUp(options: options, say: console.complain)
            for line in done + errors { console.complain(line) }
        }
        let evaluation = try await Check(loaded, progress: console.progress()).run(
            hosts: hosts, notifies: invocation.has(notify))
        return try console.finish(evaluation, invocation, failOn: .warning)
    }
}

import Arguments
import Deploy
import Loading
import Model
import Output
import Renewals
import Support
import System

enum HookCommand: Command {
    private static let installTo: Flag = Flag(
        "install-to", "DIR", help: "Put a safe renewal in DIR/fullchain.pem and DIR/privkey.pem.")
    private static let then: Flag = Flag(
        "then", "COMMAND", help: "Run this shell command after that. If it fails, the earlier pair is put back.")
    private static let wait: Flag = Flag(
        "wait", "SECONDS", help: "Probe for this long, until every address serves the new certificate.")
    private static let force: Flag = Flag(
        "force", help: "Let it through whatever the pins say, unless the key is not the leaf's.")
    private static let chain: Flag = Flag("chain", "FILE", help: "The renewed chain, when no ACME client names it.")
    private static let key: Flag = Flag("key", "FILE", help: "Its private key.")

    private static let followUp: Flag = Flag(
        "follow-up", help: "Let holds go ahead that have reached their deadline, and try failed installations again.")

    static let spec: CommandSpec = CommandSpec(
        "hook", operands: "[HOST | EVENT ...]", count: 0...(.max),
        summary: "Stop a renewal that would lock users out; an ACME client runs it.",
        details: """
            It is the deploy hook of certbot, the reload command of acme.sh, the renew or deploy hook of lego, and \
            the HOOK of dehydrated, which passes an EVENT. It keeps a refused pair aside, and puts an accepted one back \
            in the client's files. With a HOST, it judges that host's last renewal again, or the one that was kept aside.
            """,
        flags: [installTo, then, wait, force, .reason, followUp, chain, key, .environmentFile, .renewal] + .catalog
            + .probing + [
                .state, .findingsFormat, .failOn(default: .critical), .verbose,
            ],
        examples: [
            "Judge a host's last renewal again": "hook api.example.com",
            "As certbot's --deploy-hook": "hook --install-to /etc/nginx/tls/api --then 'systemctl reload nginx'",
            "By hand, to fill the folder for the first time":
                "hook --chain fullchain.pem --key privkey.pem --install-to /etc/nginx/tls/api",
        ], isCalledByPrograms: true)

    static func run(_ invocation: Invocation, console: Console) async throws -> Int32 {
        let options = try invocation.options(console, for: .acting)
        guard !invocation.has(followUp) else {
            guard options.at == nil else { throw Failure.usage("--follow-up changes files, so it does not take --at") }
            let (done, errors) = await ManualHook.followUp(options: options, say: console.complain)
            try console.print(done.map(\.printable).asLines)
            for error in errors { console.complain(error) }
            return errors.isEmpty ? 0 : ExitCode.failed
        }
        var settings = HookSettings()
        settings.installTo = invocation[installTo]
        settings.then = invocation[then]
        settings.reason = invocation[.reason]
        settings.isForced = invocation.has(force)
        settings.renewals = invocation.all(.renewal)
        settings.wait = try invocation.all(wait, "a number of seconds", Double.init(span:)).first
        // The action that replays a client's hooks has filled the config's folders.
        let isReplay = options.environment[HookScript.replayVariable] != nil
        guard !isReplay || settings.installTo != nil || settings.then != nil,
            let result = try await run(invocation, settings: settings, options: options, console: console)
        else { return 0 }
        let evaluation = result.evaluation
        let code = try console.finish(
            evaluation, invocation, failOn: .critical,
            json: { evaluation.json.adding(["decisions": result.decisions]) },
            text: {
                evaluation.text(
                    after: result.decisions, notes: result.notes, console.style, failOn: $0,
                    isVerbose: invocation.has(.verbose))
            })
        return result.mustSucceed ? 0 : code
    }

    /// Nil if there is no renewal to judge.
    private static func run(_ invocation: Invocation, settings: HookSettings, options: Options, console: Console)
        async throws -> HookResult?
    {
        if invocation.has(chain) || invocation.has(key) {
            let call = HookCall(
                client: "the ACME client", chain: try invocation.required(chain), key: try invocation.required(key))
            return try await Hook(call, settings: settings, options: options).run()
        }
        // Every event of dehydrated has an underscore, and no host has one.
        let operands = invocation.operands
        if let first = operands.first, !first.contains("_") {
            guard operands.count == 1 else { throw Failure.usage("unexpected argument \(operands[1].quoted)") }
            return try await ManualHook.run(
                try TypedHost(first), settings: settings, options: options, say: console.complain)
        }
        guard let call = try HookCall.detect(event: operands, environment: options.environment) else {
            guard operands.isEmpty else { return nil }
            guard settings.isForced else {
                throw Failure.usage(
                    "no renewed certificate is named: run this as the deploy hook of certbot, acme.sh, lego or dehydrated, or give a HOST, or --chain and --key"
                )
            }
            return try await ManualHook.run(nil, settings: settings, options: options, say: console.complain)
        }
        guard call.moment == nil else { return try await Hook.tend(call, options: options) }
        return try await Hook(call, settings: settings, options: options).run()
    }
}

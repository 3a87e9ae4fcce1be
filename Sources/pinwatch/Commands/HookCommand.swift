import Arguments
import Documents
import Model
import Output
import Renewals
import Support
import System
import UseCases

enum HookCommand: Command {
    private static let installTo: Flag = Flag(
        "install-to", "DIR", help: "Put a safe renewal in DIR/fullchain.pem and DIR/privkey.pem.")
    private static let then: Flag = Flag(
        "then", "COMMAND", help: "Run this shell command after that. If it fails, the earlier pair is put back.")
    private static let wait: Flag = Flag(
        "wait", "SECONDS", help: "Probe for this long, until every address serves the new certificate.")
    private static let force: Flag = Flag(
        "force", help: "Install whatever the pins say, unless the key is not the leaf's.")
    private static let chain: Flag = Flag("chain", "FILE", help: "The renewed chain, when no ACME client names it.")
    private static let key: Flag = Flag("key", "FILE", help: "Its private key.")

    private static let environmentFile: Flag = Flag(
        "environment-file", "FILE", help: "Take variables from FILE, if it exists, as systemd's EnvironmentFile= does.")

    static let spec: CommandSpec = CommandSpec(
        "hook", operands: "[EVENT ...]", count: 0...(.max),
        summary: "Stop a renewal that would lock users out; an ACME client runs it.",
        details: """
            It is the deploy hook of certbot, the reload command of acme.sh, the renew or deploy hook of lego, and \
            the HOOK of dehydrated, which passes an EVENT. An exit code stops no renewal: the server must read the \
            copy that --install-to keeps.
            """,
        flags: [installTo, then, wait, force, .reason, chain, key, environmentFile] + .fleet + .probing + [
            .state, .findingsFormat, .failOn(default: .critical), .verbose,
        ],
        examples: [
            "As certbot's --deploy-hook": "hook --install-to /etc/nginx/tls/api --then 'systemctl reload nginx'",
            "By hand, to fill the folder for the first time":
                "hook --chain fullchain.pem --key privkey.pem --install-to /etc/nginx/tls/api",
        ], isCalledByPrograms: true)

    static func run(_ invocation: Invocation, console started: Console) async throws -> Int32 {
        let console = invocation[environmentFile].map { started.withVariables(from: $0) } ?? started
        let given =
            invocation.has(chain) || invocation.has(key)
            ? HookCall(
                client: "the ACME client", chain: try invocation.required(chain), key: try invocation.required(key))
            : nil
        guard let call = try given ?? HookCall.detect(event: invocation.operands, environment: console.environment)
        else { return 0 }
        var settings = HookSettings()
        settings.installTo = invocation[installTo]
        settings.then = invocation[then]
        settings.reason = invocation[.reason]
        settings.isForced = invocation.has(force)
        settings.wait = try invocation.all(wait, "a number of seconds", Double.init(span:)).first
        let (decisions, evaluation) = try await Hook(call, settings: settings, options: try invocation.options(console))
            .run()
        let code = try console.finish(
            evaluation, invocation, failOn: .critical, json: { evaluation.json.adding(["decisions": decisions]) },
            text: {
                (decisions.map { $0.line(console.style) } + [""]).asLines
                    + evaluation.text(console.style, isVerbose: invocation.has(.verbose))
            })
        // Any failure of sync_cert is a veto, after which dehydrated orders a certificate at every run.
        return call.isVeto && !Hook.vetoes(decisions) ? 0 : code
    }
}

extension Console {
    /// A file that cannot be read must not hold up a renewal, so that is only said.
    fileprivate func withVariables(from path: String) -> Console {
        guard Files.exists(path) else { return self }
        do throws(InputError) {
            let file = try EnvironmentFile(try Files.read(path, mayBeEmpty: true))
            for place in file.ignored { complain("\(place): this line is ignored, as by systemd; write NAME=value") }
            ThisProcess.setEnvironment(file.variables)
            return Console(environment: environment.merging(file.variables) { $1 })
        } catch {
            complain(error.description)
            return self
        }
    }
}

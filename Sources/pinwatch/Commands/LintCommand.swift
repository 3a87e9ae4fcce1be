import Arguments
import Checks
import Loading
import Model
import Output
import Review
import Support
import Surveying

enum LintCommand: Command {
    private static let against: Flag = Flag(
        "against", "SOURCE", help: "Fail if the package lacks this source's pins, or is debuggable.")

    private static let previous: Flag = Flag(
        "previous", "SOURCE", help: "Gate a release: judge the one SOURCE against this earlier build.")
    private static let chain: Flag = Flag(
        "chain", "FILE", isRepeatable: true, help: "With --previous: a chain that is served, which the build must take."
    )

    static let spec: CommandSpec = CommandSpec(
        "lint", operands: "[SOURCE ...]", count: 0...(.max),
        summary: "Find mistakes in the pin set-up itself, offline.",
        details:
            "With no SOURCE, it audits every release in the config. With --previous, it also takes the config's next and backup keys.",
        flags: [against, previous, chain, .flavor] + .catalog + [.findingsFormat, .failOn(default: .warning)],
        examples: [
            "A repository, for code scanning": "lint . --format sarif",
            "Before a build goes to the store": "lint app-release.apk --against app/src",
            "Against the last release and the server": "lint new.apk --previous old.apk --chain fullchain.pem",
        ])

    static func run(_ invocation: Invocation, console: Console) async throws -> Int32 {
        var options = try invocation.options(console)
        options.apps += invocation.operands
        let evaluation: Evaluation
        if let old = invocation[previous] {
            guard options.apps.count == 1, options.pins.isEmpty else {
                throw Failure.usage("--previous needs one SOURCE: the new build")
            }
            let chains = try invocation.all(chain).map { try ChainFile(path: $0, options: options) }
            evaluation = try ReleaseGate.run(
                options.apps[0], previous: old, chains: chains, reference: invocation[against], options: options)
        } else {
            guard !invocation.has(chain) else {
                throw Failure.usage("--chain goes with --previous; to judge a chain, use `gate`")
            }
            evaluation = try Lint.run(try LoadedConfig(options), against: invocation[against])
        }
        return try console.finish(evaluation, invocation, failOn: .warning, json: { evaluation.envelope })
    }
}

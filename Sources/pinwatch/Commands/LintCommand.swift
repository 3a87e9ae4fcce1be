import Arguments
import Loading
import Model
import Output
import UseCases

enum LintCommand: Command {
    private static let against: Flag = Flag(
        "against", "SOURCE", help: "Fail if the package lacks this source's pins, or is debuggable.")

    static let spec: CommandSpec = CommandSpec(
        "lint", operands: "[SOURCE ...]", count: 0...(.max),
        summary: "Find mistakes in the pin set-up itself, offline.",
        details: "With no SOURCE, it audits every release in the config.",
        flags: [against, .flavor] + .fleet + [.findingsFormat, .failOn(default: .warning)],
        examples: [
            "A repository, for code scanning": "lint . --format sarif",
            "Before a build goes to the store": "lint app-release.apk --against app/src",
        ])

    static func run(_ invocation: Invocation, console: Console) async throws -> Int32 {
        var options = try invocation.options(console)
        options.apps += invocation.operands
        let evaluation = try Lint.run(try LoadedConfig(options), against: invocation[against])
        return try console.finish(evaluation, invocation, failOn: .warning, json: { evaluation.envelope })
    }
}

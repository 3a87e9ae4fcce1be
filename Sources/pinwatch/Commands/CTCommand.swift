import Arguments
import Loading
import Model
import Monitor
import Output

enum CTCommand: Command {
    static let spec: CommandSpec = CommandSpec(
        "ct", summary: "Report keys that were logged in Certificate Transparency since the last poll.",
        details:
            "It polls the config's `ct` sources once, as the daemon does by itself. The first poll only sets a baseline. A warning stays in `check` until it is acknowledged.",
        flags: [.config, .caFile, .state] + .probing + [.findingsFormat, .failOn(default: .warning)],
        examples: ["From an hourly timer": "ct"])

    static func run(_ invocation: Invocation, console: Console) async throws -> Int32 {
        let evaluation = try await Transparency.run(
            try LoadedConfig(try invocation.options(console, for: .recording)), progress: console.progress())
        return try console.finish(evaluation, invocation, failOn: .warning, json: { evaluation.envelope })
    }
}

import Arguments
import Loading
import Model
import Monitor
import Output
import Planning
import Support

enum FleetCommand: Command {
    static let spec: CommandSpec = CommandSpec(
        "fleet", summary: "Show each machine's renewals, guard and holds.",
        details: """
            Each server writes its facts to its `metrics_file`. This reads them from the Prometheus or the folder that \
            the config's `fleet` names. A machine that has gone silent is a warning.
            """, flags: [.config, .at, .timeout, .state, .findingsFormat, .failOn(default: .warning)],
        examples: ["At the centre": "fleet --config centre.yaml"])

    static func run(_ invocation: Invocation, console: Console) async throws -> Int32 {
        let evaluation = try await MachineCheck.run(try LoadedConfig(try invocation.options(console)))
        return try console.finish(
            evaluation, invocation, failOn: .warning,
            json: { evaluation.envelope.adding(["machines": evaluation.machineStatuses]) },
            text: { evaluation.machineText(console.style, failOn: $0) })
    }
}

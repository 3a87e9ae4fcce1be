import Arguments
import Deploy
import Loading
import Model
import Support

enum GuardCommand: Command {
    private static let apply: Flag = Flag("apply", help: "Make the changes, and rehearse a refused renewal.")
    private static let undo: Flag = Flag("undo", help: "Restore the files that --apply changed.")

    static let spec: CommandSpec = CommandSpec(
        "guard", operands: "[HOST ...]", count: 0...(.max),
        summary: "Set up a host's renewals so that none can lock users out.",
        details: """
            It turns on key reuse in the host's ACME client, and makes that run `pinwatch hook` before any other hook. \
            Without --apply it only prints the changes. With no HOST, it takes every watched host that this machine \
            renews. If any step of --apply fails, all are undone.
            """, flags: [apply, undo, .config, .renewal] + .probing + [.format],
        examples: ["See the plan": "guard api.example.com"])

    static func run(_ invocation: Invocation, console: Console) async throws -> Int32 {
        guard !invocation.has(apply) || !invocation.has(undo) else {
            throw Failure.usage("give --apply or --undo, not both")
        }
        let command = try await Guard(
            try invocation.hosts(), renewals: invocation.all(.renewal),
            with: try LoadedConfig(try invocation.options(console, for: .recording)), say: console.complain)
        let report =
            invocation.has(undo)
            ? try await command.undo() : invocation.has(apply) ? try await command.apply() : try await command.plan()
        return console.finish(report, invocation)
    }
}

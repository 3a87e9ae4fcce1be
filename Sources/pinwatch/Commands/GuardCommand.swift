import Arguments
import Loading
import Model
import Output
import Support
import UseCases

enum GuardCommand: Command {
    private static let apply: Flag = Flag("apply", help: "Make the changes, reload the server and rehearse a renewal.")
    private static let undo: Flag = Flag("undo", help: "Restore the files that --apply changed.")

    static let spec: CommandSpec = CommandSpec(
        "guard", operands: "[HOST ...]", count: 0...(.max),
        summary: "Set up a host's renewals so that none can lock users out.",
        details: """
            It finds the host's ACME client and the lines of nginx, Apache or HAProxy that serve its certificate, and \
            prints what it would change. With no HOST, it takes every watched host that this machine renews. If any \
            step of --apply fails, all are undone.
            """, flags: [apply, undo, .config, .renewal] + .probing + [.format],
        examples: ["See the plan": "guard api.example.com"])

    static func run(_ invocation: Invocation, console: Console) async throws -> Int32 {
        guard !invocation.has(apply) || !invocation.has(undo) else {
            throw Failure.usage("give --apply or --undo, not both")
        }
        let command = try await Guard(
            try invocation.hosts(), renewals: invocation.all(.renewal),
            with: try LoadedConfig(try invocation.options(console)))
        let report =
            invocation.has(undo)
            ? try await command.undo() : invocation.has(apply) ? try await command.apply() : try command.plan()
        return try console.finish(report, invocation)
    }
}

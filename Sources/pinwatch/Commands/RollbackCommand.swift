import Arguments
import Deploy
import Loading
import Model
import Support

enum RollbackCommand: Command {
    private static let dryRun: Flag = Flag("dry-run", help: "Only say which pair it would be.")

    static let spec: CommandSpec = CommandSpec(
        "rollback", operands: "HOST", count: 1...1,
        summary: "Put the newest pair that the releases accept back in service.",
        details: """
            It puts the pair into the ACME client's files and sets the client to renew with that key. Then it runs the \
            client's hooks, reloads the server and probes every address. If no pair will do, it exits 2 and names a key \
            that would.
            """, flags: [dryRun] + .acting, examples: ["See what it would do": "rollback api.example.com --dry-run"])

    static func run(_ invocation: Invocation, console: Console) async throws -> Int32 {
        let report = try await Rollback.run(
            try invocation.hosts()[0], renewals: invocation.all(.renewal), isDryRun: invocation.has(dryRun),
            with: try LoadedConfig(unattended: try invocation.options(console, for: .recording)), say: console.complain)
        return console.finish(report, invocation)
    }
}

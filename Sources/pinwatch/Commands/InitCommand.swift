import Arguments
import Output
import Review
import Support
import System

enum InitCommand: Command {
    private static let mostHostsShown: Int = 20

    static let spec: CommandSpec = CommandSpec(
        "init", operands: "[SOURCE ...]", count: 0...(.max),
        summary: "Write a config from apps' files and this machine's renewal files.",
        details:
            "With no SOURCE, it searches the current folder. It writes pinwatch.yaml unless told otherwise, and never overwrites a file.",
        flags: [.output, .renewal, .flavor], examples: ["From two builds": "init Shop.ipa shop.apk"])

    static func run(_ invocation: Invocation, console: Console) async throws -> Int32 {
        let path = invocation[.output] ?? "pinwatch.yaml"
        guard !Files.exists(path) else {
            throw InputError(file: path, "exists already, and init never overwrites; give another --output")
        }
        let config = try StartingConfig(
            for: invocation.operands.isEmpty ? ["."] : invocation.operands, renewals: invocation.all(.renewal),
            in: path.folder, options: try invocation.options(console))
        try Files.makeFolder(path.folder)
        // The URL of a channel is the next thing that people add.
        try console.write(config.text, to: path, mode: 0o600)
        guard path != "-" else { return 0 }
        let watched =
            config.endpoints.isEmpty ? "no host yet" : listed(config.endpoints.map(\.label), limit: mostHostsShown)
        let lines =
            ["Wrote \(path). Try `pinwatch check --config \(path.shellWord)`.", "It watches \(watched)."]
            + config.unwatched
        try console.print(lines.map(\.printable).asLines)
        return 0
    }
}

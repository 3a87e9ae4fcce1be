import Arguments
import Review
import Support
import System

enum InitCommand: Command {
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
        let text = try StartingConfig.text(
            for: invocation.operands.isEmpty ? ["."] : invocation.operands, renewals: invocation.all(.renewal),
            in: path.folder, options: try invocation.options(console))
        // The URL of a channel is the next thing that people add.
        try console.write(text, to: path, mode: 0o600)
        if path != "-" { try console.print("Wrote \(path). Try `pinwatch check --config \(path.shellWord)`.\n") }
        return 0
    }
}

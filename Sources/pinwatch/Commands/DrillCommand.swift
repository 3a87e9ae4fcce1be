import Arguments
import Deploy
import Loading
import Model
import Support

enum DrillCommand: Command {
    static let spec: CommandSpec = CommandSpec(
        "drill", operands: "HOST", count: 1...1,
        summary: "Prove that a backup's private key exists and would be accepted.",
        details:
            "It signs with the key, judges it for every release, and records the result in the history. The key is not copied.",
        flags: [.privateKey] + [Flag].acting.filter { $0 != .renewal },
        examples: ["Try the backup": "drill api.example.com --key backup.key"])

    static func run(_ invocation: Invocation, console: Console) async throws -> Int32 {
        let report = try await SpareKeys.drill(
            try invocation.hosts()[0], keyPath: try invocation.required(.privateKey),
            with: try LoadedConfig(try invocation.options(console, for: .recording)))
        return console.finish(report, invocation)
    }
}

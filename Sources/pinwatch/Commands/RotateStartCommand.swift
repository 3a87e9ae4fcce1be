import Arguments
import Deploy
import Loading
import Model
import Output
import Support

enum RotateStartCommand: Command {
    private static let keyOut: Flag = Flag(
        "key-out", "FILE", help: "Where to write the new private key. It must not exist.")

    static let spec: CommandSpec = CommandSpec(
        "rotate start", operands: "HOST", count: 1...1,
        summary: "Make a host's next key, and print each app's pins with it.",
        details: "The key has the type of the one in use. The server and the config are not changed.",
        flags: [keyOut] + [Flag].acting.filter { $0 != .renewal },
        examples: ["Begin a rotation": "rotate start api.example.com --key-out keys/next.key"])

    static func run(_ invocation: Invocation, console: Console) async throws -> Int32 {
        let (report, snippets) = try await SpareKeys.start(
            try invocation.hosts()[0], keyPath: try invocation.required(keyOut),
            with: try LoadedConfig(try invocation.options(console, for: .recording)))
        let json = report.json.adding(["snippets": snippets.map { JSON(["app": $0.app, "text": $0.text]) }])
        let text =
            report.text(console.style) + snippets.map { "\n\(console.style($0.app, .bold))\n\($0.text)" }.joined()
        try console.print(invocation.wantsJSON ? json.pretty : text)
        return 0
    }
}

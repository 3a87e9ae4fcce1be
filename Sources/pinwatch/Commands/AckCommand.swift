import Arguments
import Monitor
import Output

enum AckCommand: Command {
    static let spec: CommandSpec = CommandSpec(
        "ack", operands: "ID ...", count: 1...(.max), summary: "Accept a change of key or CA, or what the hook found.",
        details:
            "Every `check` reports these until they are undone, mended or accepted. The id is in the finding.",
        flags: [.reason, .config, .state],
        examples: ["After a planned move": "ack 3f9c2a71d0b4 --reason 'moved to the second CA'"])

    static func run(_ invocation: Invocation, console: Console) async throws -> Int32 {
        let messages = try HistoryCommands(try invocation.options(console, for: .acting)).acknowledge(
            invocation.operands, reason: invocation[.reason])
        try console.print(messages.map { console.style("Accepted: \($0)") }.asLines)
        return 0
    }
}

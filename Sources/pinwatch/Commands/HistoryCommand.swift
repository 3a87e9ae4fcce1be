import Arguments
import Monitor
import Output
import Support

enum HistoryCommand: Command {
    private static let format: Flag = Flag("format", choices: ["text", "json", "csv"], help: "Default: text.")

    static let spec: CommandSpec = CommandSpec(
        "history", operands: "[HOST]", count: 0...1, summary: "Show what changed, and when.",
        details:
            "It lists the changes that `check` and the daemon saw, the decisions of `hook` and `gate`, and acknowledgements.",
        flags: [.since, .config, .state, format],
        examples: ["One host": "history api.example.com", "For an auditor": "history --since 2027-01-01 --format csv"])

    static func run(_ invocation: Invocation, console: Console) async throws -> Int32 {
        let start = try invocation.moment(.since, example: "30d", isPast: true)
        let entries = try HistoryCommands(try invocation.options(console, for: .acting)).history(
            of: try invocation.hosts().first, since: start)
        switch invocation[format] {
        case "json": try console.print(JSON(["schema": 1, "entries": entries]).pretty)
        case "csv": try console.print(entries.csv)
        default: try console.print(entries.text(console.style))
        }
        return 0
    }
}

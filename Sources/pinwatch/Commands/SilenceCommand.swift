import Arguments
import FoundationEssentials
import Monitor
import Support
import System

enum SilenceCommand: Command {
    private static let until: Flag = Flag(
        "until", "TIME", help: "A date or instant, or a span from now such as 2h. 0 ends a silence.")

    static let spec: CommandSpec = CommandSpec(
        "silence", operands: "HOST --until TIME --reason TEXT", count: 1...1,
        summary: "Send no alerts for a host during maintenance.",
        details:
            "Verdicts, exit codes and the dashboard are not touched. A problem that outlasts the silence is sent then.",
        flags: [until, .reason, .config, .state],
        examples: ["For two hours": "silence api.example.com --until 2h --reason 'moving the load balancer'"])

    static func run(_ invocation: Invocation, console: Console) async throws -> Int32 {
        _ = try invocation.required(until)
        let reason = try invocation.required(.reason)
        let host = try invocation.hosts()[0]
        let end = try invocation.moment(until, example: "2h") ?? Date()
        let commands = try HistoryCommands(try invocation.options(console, for: .acting), mayCreate: true)
        try commands.silence(host, until: end, reason: reason)
        if try commands.isUnknownHost(host) {
            console.complain("note: no valid chain has been seen at \(host.host); check its spelling")
        }
        try console.print(host.silenceSentence(until: end, at: Date()) + "\n")
        return 0
    }
}

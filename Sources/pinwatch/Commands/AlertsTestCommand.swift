import Arguments
import Monitor
import Output
import Support

enum AlertsTestCommand: Command {
    static let spec: CommandSpec = CommandSpec(
        "alerts test", summary: "Send a test alert through every channel.",
        details:
            "Each channel gets a made-up warning and then its end, whatever its filters. It exits 2 if any channel fails.",
        flags: [.config, .format], examples: ["After changing the config": "alerts test"])

    static func run(_ invocation: Invocation, console: Console) async throws -> Int32 {
        let results = try await AlertsTest.run(try invocation.options(console, for: .acting))
        let json = JSON([
            "schema": 1,
            "channels": results.map { JSON(["name": $0.channel, "ok": $0.cause == nil, "error": $0.cause]) },
        ])
        let rows = console.style.table(
            results.map {
                [
                    ($0.cause == nil ? "sent" : "FAILED", $0.cause == nil ? .green : .red), ($0.channel, .bold),
                    ($0.cause ?? "", .plain),
                ]
            })
        try console.print(invocation.wantsJSON ? json.pretty : rows.asLines)
        return results.contains { $0.cause != nil } ? ExitCode.critical : 0
    }
}

import Arguments
import Dashboard
import Loading
import Model
import Monitor
import Output
import Planning

enum ReportCommand: Command {
    static let spec: CommandSpec = CommandSpec(
        "report", operands: "--output FILE", summary: "Write the dashboard as one static HTML file.",
        details: "It probes as `check` does, and has the same exit code. The file needs no network to open.",
        flags: [.output] + .catalog + .probing + [.state, .failOn(default: .warning)],
        examples: ["For a CI job to keep": "report --output pins.html"])

    static func run(_ invocation: Invocation, console: Console) async throws -> Int32 {
        let path = try invocation.required(.output)
        let overview = try await Check(try LoadedConfig(try invocation.options(console)), progress: console.progress())
            .overview()
        try console.write(overview.dashboardPage, to: path)
        return try console.finish(
            overview.evaluation, invocation, failOn: .warning,
            text: { path == "-" ? "" : overview.evaluation.summary(console.style, failOn: $0) + "\n" })
    }
}

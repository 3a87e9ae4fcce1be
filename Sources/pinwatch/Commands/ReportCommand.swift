import Arguments
import Monitor
import Output
import PinCore

enum ReportCommand: Command {
    static let spec: CommandSpec = CommandSpec(
        "report", operands: "--output FILE", summary: "Write the dashboard as one static HTML file.",
        details: "It probes as `check` does, and has the same exit code. The file needs no network to open.",
        flags: [.output] + .fleet + .probing + [.state, .failOn(default: .warning)],
        examples: ["For a CI job to keep": "report --output pins.html"])

    static func run(_ invocation: Invocation, console: Console) async throws -> Int32 {
        let path = try invocation.required(.output)
        let overview = try await LoadedConfig(try invocation.options(console)).withRemotePins().overview(
            progress: console.progress())
        try console.write(overview.dashboardPage, to: path)
        return try console.finish(
            overview.report, invocation, failOn: .warning,
            text: { path == "-" ? "" : overview.report.summary(console.style) + "\n" })
    }
}

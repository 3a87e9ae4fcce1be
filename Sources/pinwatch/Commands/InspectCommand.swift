import Arguments
import Monitor
import Output

enum InspectCommand: Command {
    private static let debuggable: Flag = Flag(
        "debuggable", help: "Read a network security config as a debuggable build would.")

    static let spec: CommandSpec = CommandSpec(
        "inspect", operands: "SOURCE ...", count: 1...(.max), summary: "Show the pins that an app's files declare.",
        details: """
            Each pinned host is shown after inheritance, with the line of each pin. A pin or pattern that its \
            client cannot use is a finding.
            """, flags: [debuggable, .findingsFormat, .failOn(default: .critical)],
        examples: [
            "An iOS app": "inspect Info.plist",
            "An Android app, for a script": "inspect res/xml/network_security_config.xml --format json",
        ])

    static func run(_ invocation: Invocation, console: Console) async throws -> Int32 {
        let (sources, report) = inspect(
            invocation.operands, isDebuggable: invocation.has(debuggable), options: try invocation.options(console))
        return try console.finish(
            report, invocation, failOn: .critical, json: { sources.json(report: report) },
            text: { sources.text(report: report, console.style) })
    }
}

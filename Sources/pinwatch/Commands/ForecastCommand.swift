import Arguments
import Checks
import Loading
import Model
import Output
import Planning
import Review
import Support
import Surveying

enum ForecastCommand: Command {
    private static let chain: Flag = Flag("chain", "FILE", help: "Start from this chain, and probe nothing.")
    private static let format: Flag = Flag(
        "format", choices: Flag.findingsFormat.choices + ["ics"], help: "Default: text. ics is a calendar.")

    static let spec: CommandSpec = CommandSpec(
        "forecast", operands: "[HOST[:PORT] ...]", count: 0...(.max),
        summary: "Show what the next three years bring, and who it locks out.",
        details: """
            For each endpoint it dates the next renewals, expiries, lifetime cuts and CA changes, and shows which \
            changes of key and CA each release survives. With --at, the timeline starts then.
            """, flags: .catalog + .probing + [chain, format, .failOn(default: .warning), .verbose],
        examples: ["Every endpoint": "forecast", "For a team's calendar": "forecast --format ics"])

    static func run(_ invocation: Invocation, console: Console) async throws -> Int32 {
        let options = try invocation.options(console)
        let candidate = try invocation[chain].map { try ChainFile(path: $0, options: options) }
        let forecast = try await ForecastCheck(
            try LoadedConfig(options), hosts: try invocation.hosts(), from: candidate, progress: console.progress())
        let events = forecast.events
        let evaluation = forecast.evaluation
        let first = events.first { !$0.lockedOut.isEmpty }?.time.day
        return try console.finish(
            evaluation, invocation, failOn: .warning,
            json: {
                evaluation.envelope.adding(["events": events, "coverage": forecast.coverage, "firstLockout": first])
            },
            text: { threshold in
                invocation[format] == "ics"
                    ? events.calendar(at: evaluation.time)
                    : events.text(
                        coverage: forecast.coverage, evaluation: evaluation, failOn: threshold,
                        isVerbose: invocation.has(.verbose), console.style)
            })
    }
}

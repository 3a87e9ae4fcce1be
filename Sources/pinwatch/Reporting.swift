import Arguments
import Checks
import Model
import Output
import Support
import System

extension Console {
    /// Prints an evaluation in the format that was asked for, and returns its exit code.
    /// `json` and `text` stand in for the usual forms, for a command that has more to say.
    func finish(
        _ evaluation: Evaluation, _ invocation: Invocation, failOn fallback: Severity, json: (() -> JSON)? = nil,
        text: ((_ failOn: Severity) -> String)? = nil
    ) throws(Failure) -> Int32 {
        let threshold = invocation[.failOn(default: fallback)].flatMap(Severity.init) ?? fallback
        var output = CommandOutput(
            evaluation, failOn: threshold,
            version: Pinwatch.version,
            text: {
                text?(threshold) ?? evaluation.text(style, failOn: threshold, isVerbose: invocation.has(.verbose))
            },
            json: json ?? { evaluation.json })
        output.hostname = ThisProcess.machineName
        output.workingFolder = Files.resolved(".") ?? ""
        output.configFile = invocation[.config] ?? invocation[.app] ?? environment["PINWATCH_CONFIG"] ?? "pinwatch.yaml"
        for error in evaluation.errors { complain(error.description) }
        try print((OutputFormat.all.first { $0.name == invocation[.format] } ?? .text).render(output))
        return output.exitCode
    }

    /// The exit code tells what became of the action, even if the report cannot be printed.
    func finish(_ report: ActionReport, _ invocation: Invocation) -> Int32 {
        do { try print(invocation.wantsJSON ? report.json.pretty : report.text(style)) } catch {
            complain("\(report.summary) (\(error))")
        }
        return report.result.exitCode
    }

    /// To a file, or to stdout for `-`.
    func write(_ text: String, to path: String, mode: UInt32 = 0o644) throws {
        if path == "-" || path == "/dev/stdout" {
            try print(text)
        } else if Files.isStream(path) {
            try Files.send(Array(text.utf8), toStream: path)
        } else {
            try Files.write(Array(text.utf8), to: path, mode: mode)
        }
    }
}

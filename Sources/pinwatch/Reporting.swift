import Arguments
import OSSupport
import Output
import PinCore

extension Console {
    /// Prints a report in the format that was asked for, and returns its exit code.
    /// `json` and `text` stand in for the usual forms, for a command that has more to say.
    func finish(
        _ report: Evaluation, _ invocation: Invocation, failOn fallback: Severity, json: (() -> JSON)? = nil,
        text: (() -> String)? = nil
    ) throws(Failure) -> Int32 {
        let threshold = invocation[.failOn(default: fallback)].flatMap(Severity.init) ?? fallback
        let code = report.exitCode(failOn: threshold)
        for error in report.errors { complain(error.description) }
        switch invocation[.format] {
        case "json": try print((json?() ?? report.json).pretty)
        case "nagios": try print(report.nagios(exitCode: code))
        case "junit": try print(report.junit(failOn: threshold))
        case "sarif":
            let anchor = invocation[.config] ?? invocation[.app] ?? environment["PINWATCH_CONFIG"] ?? "pinwatch.yaml"
            try print(report.sarif(version: Pinwatch.version, root: Files.resolved(".") ?? "", fallback: anchor).pretty)
        default: try print(text?() ?? report.text(style, isVerbose: invocation.has(.verbose)))
        }
        return code
    }

    /// To a file, or to stdout for `-`.
    func write(_ text: String, to path: String) throws {
        if path == "-" || path == "/dev/stdout" { try print(text) } else { try Files.write(Array(text.utf8), to: path) }
    }
}

import Arguments
import Output
import PinCore

extension Console {
    /// Prints a report in the format that was asked for, and returns its exit code.
    /// `json` and `text` stand in for the usual forms, for a command that has more to say.
    func finish(
        _ report: Report, _ invocation: Invocation, failOn fallback: Severity, json: (() -> JSON)? = nil,
        text: (() -> String)? = nil
    ) throws(Failure) -> Int32 {
        for error in report.errors { complain(error.description) }
        if invocation.wantsJSON {
            try print((json?() ?? report.json).pretty)
        } else {
            try print(text?() ?? report.text(style, isVerbose: invocation.has(.verbose)))
        }
        return report.exitCode(failOn: invocation[.failOn(default: fallback)].flatMap(Severity.init) ?? fallback)
    }
}

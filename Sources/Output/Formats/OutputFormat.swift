import Checks
import Model
import Support

/// A command's result, and what it takes to write it in any format.
package struct CommandOutput {
    package let evaluation: Evaluation
    /// The least severity that fails.
    package let threshold: Severity
    package let version: String
    /// Paths under this folder are given from there, where a format wants that.
    package var workingFolder: String = ""
    /// The file that a finding in no file is filed under, where a format needs one.
    package var configFile: String = ""
    package var hostname: String = ""
    package let text: () -> String
    package let json: () -> JSON

    package init(
        _ evaluation: Evaluation, failOn threshold: Severity, version: String, text: @escaping () -> String,
        json: @escaping () -> JSON
    ) {
        self.evaluation = evaluation
        self.threshold = threshold
        self.version = version
        self.text = text
        self.json = json
    }

    package var exitCode: Int32 { evaluation.exitCode(failOn: threshold) }
}

/// One value of `--format`, for the commands that give findings.
package struct OutputFormat: Sendable {
    /// Every format. A new one is a file that declares it, and a line here.
    package static let all: [OutputFormat] = [
        .text,
        .json,
        .nagios,
        .junit,
        .sarif,
        .prometheus,
    ]

    package static let text: OutputFormat = OutputFormat(name: "text") { $0.text() }
    static let json: OutputFormat = OutputFormat(name: "json") { $0.json().pretty }

    package let name: String
    /// What goes to stdout if the command could not run at all, for a reader that sees nothing else.
    package var failure: (@Sendable (String) -> String)?
    package let render: @Sendable (CommandOutput) -> String
}

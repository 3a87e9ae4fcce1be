import Checks
import Model
import Support
import Verdicts
import Wording

extension OutputFormat {
    static let nagios: OutputFormat = OutputFormat(
        name: "nagios", failure: { "PINWATCH UNKNOWN - \($0.printable.replacing("|", with: "/"))\n" },
        render: { $0.evaluation.nagios(exitCode: $0.exitCode) })
}

extension Evaluation {
    /// A monitoring plug-in's output. A `|` would start its performance data, so none stays in a message.
    fileprivate func nagios(exitCode: Int32) -> String {
        let groups = FindingGroup.groups(of: findings).filter { $0.first.severity > .info }
        let word = ["OK", "WARNING", "CRITICAL", "UNKNOWN"][Int(exitCode)]
        let lead = exitCode == 3 ? errors.first?.description : groups.first?.headline
        let lines =
            (["PINWATCH \(word) - \(lead ?? summary(.plain).drop { $0 != " " }.trimmed)"]
            + groups.map { "\($0.first.severity): \($0.headline) \($0.fixes[0])" })
            .map { $0.printable.replacing("|", with: "/") }
        let unknown = observations.map(\.verdicts.unknownReleaseCount).reduce(0, +)
        let data =
            [Severity.critical, .warning].map { level in "\(level)=\(groups.count { $0.first.severity == level });;;0" }
            + ["unknown=\(unknown);;;0"]
        return ([lines[0] + " | " + data.joined(separator: " ")] + lines.dropFirst()).asLines
    }
}

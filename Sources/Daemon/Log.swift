import FoundationEssentials
import Model
import Output
import Rules
import State
import Support
import System

/// One line on stderr for each change, and none for a probe that shows nothing new.
struct Log: Sendable {
    private let addsTime: Bool

    /// The journal adds the time itself.
    init(environment: [String: String]) { addsTime = environment["JOURNAL_STREAM"] == nil }

    func callAsFunction(_ text: String) {
        Stream.error.write((addsTime ? Date().iso + " " : "") + text.printable + "\n")
    }

    func callAsFunction(_ changes: StateFile.ProblemChanges, in evaluation: Evaluation) {
        let passing = evaluation.endpoints.flatMap(\.findings).filter { $0.severity == .info && $0.change != nil }
        for group in FindingGroup.groups(
            of: (changes.started.filter { $0.severity > .info } + passing).gravestFirst)
        {
            self(
                "\(group.first.severity) \(group.first.code.rawValue): \(([group.headline] + group.details.prefix(1)).joined(separator: " "))"
            )
        }
        for group in FindingGroup.groups(of: changes.ended.filter { $0.severity > .info }) {
            self("resolved \(group.first.code.rawValue): \(group.headline)")
        }
    }
}

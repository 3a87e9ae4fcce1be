import Alerting
import Checks
import FoundationEssentials
import Model
import Output
import Support
import System
import Wording

/// One line on stderr for each change, and none for a probe that shows nothing new.
struct Log: Sendable {
    private let addsTime: Bool

    /// The journal adds the time itself.
    init(environment: [String: String]) { addsTime = environment["JOURNAL_STREAM"] == nil }

    func callAsFunction(_ text: String) {
        Stream.error.write((addsTime ? Date().iso + " " : "") + text.printable + "\n")
    }

    func callAsFunction(stateTrouble trouble: Gap?, after earlier: Gap?) {
        guard trouble != earlier else { return }
        if let error = trouble?.error { return self("\(error); a spare stands in meanwhile") }
        self(
            trouble == nil
                ? "the state file is in order again" : "the state file was deleted or replaced, and has been made again"
        )
    }

    func callAsFunction(_ changes: ProblemChanges, in evaluation: Evaluation) {
        let passing = evaluation.endpoints.flatMap { $0.findings.filter { $0.severity == .info && $0.change != nil } }
        for group in FindingGroup.groups(
            of: (changes.started.filter { $0.severity > .info } + passing).mostSevereFirst)
        {
            self("\(group.first.severity) \(group.first.code.rawValue): \(group.headlineAndDetail)")
        }
        for same in changes.ended.filter({ $0.finding.severity > .info }).grouped(by: \.ending) {
            let word = same[0].ending == .recovered ? "resolved" : same[0].ending.rawValue
            for group in FindingGroup.groups(of: same.map(\.finding)) {
                self("\(word) \(group.first.code.rawValue): \(group.headline)")
            }
        }
    }
}

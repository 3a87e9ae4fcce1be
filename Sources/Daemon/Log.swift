import FoundationEssentials
import History
import Monitor
import OSSupport
import Output
import PinCore

/// One line on stderr for each change, and none for a probe that shows nothing new.
struct Log: Sendable {
    private let addsTime: Bool

    /// The journal adds the time itself.
    init(environment: [String: String]) { addsTime = environment["JOURNAL_STREAM"] == nil }

    func callAsFunction(_ text: String) {
        Stream.error.write((addsTime ? Date().iso + " " : "") + text.printable + "\n")
    }

    func callAsFunction(_ round: Round) {
        let passing = round.findings.values.flatMap(\.self).filter { $0.severity == .info && $0.change != nil }
        for group in FindingGroup.groups(
            of: (round.changes.started.filter { $0.severity > .info } + passing).gravestFirst)
        {
            self(
                "\(group.first.severity) \(group.first.code.rawValue): \(([group.headline] + group.details.prefix(1)).joined(separator: " "))"
            )
        }
        for group in FindingGroup.groups(of: round.changes.ended.filter { $0.severity > .info }) {
            self("resolved \(group.first.code.rawValue): \(group.headline)")
        }
    }
}

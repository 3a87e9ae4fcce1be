import Checks
import FoundationEssentials
import Model
import State
import Support
import Wording

/// What the gate, the hook or the admission webhook decided on a certificate, as the history keeps it.
package struct DecisionRecord {
    private static let mostReasons: Int = 3

    private var entries: [HistoryEntry] = []
    private var key: Pin?

    /// One entry for each of `codes` and each endpoint.
    package init(_ kind: HistoryEntry.Kind, codes: [String], evaluation: Evaluation) {
        guard let candidate = evaluation.candidates.first?.candidate else { return }
        let leaf = candidate.chain.leaf
        let reasons = FindingGroup.groups(of: evaluation.findings.filter { $0.severity > .info }).prefix(
            DecisionRecord.mostReasons)
        let sentences =
            ["The certificate for \(leaf.label) with the key \(leaf.pin), valid until \(leaf.notAfter.day)."]
            + reasons.map(\.headline)
        let message = sentences.joined(separator: " ")
        key = leaf.pin
        entries = codes.flatMap { code in
            candidate.endpoints.map(\.name).distinct.map { endpoint in
                var entry = HistoryEntry(
                    time: evaluation.time, kind: kind, code: code, host: endpoint.host.name, port: endpoint.port,
                    message: message)
                entry.severity = evaluation.worst
                entry.reason = reasons.isEmpty ? nil : reasons.map(\.headline).joined(separator: " ")
                entry.person = candidate.outcome.map { "\($0.client), run by \($0.person)" }
                return entry
            }
        }
        entries += evaluation.candidates.map(\.candidate).filter { $0.outcome?.decision.isForced == true }.prefix(1)
            .flatMap { forced in
                forced.endpoints.map { endpoint in
                    var entry = HistoryEntry(
                        time: evaluation.time, kind: .force, code: "forced", endpoint: endpoint.name, message: message)
                    entry.person = forced.outcome?.person
                    entry.reason = forced.outcome?.reason
                    return entry
                }
            }
    }

    package init(_ outcome: AdmissionOutcome, at time: Date) {
        let reasons = FindingGroup.groups(of: outcome.reasons).prefix(DecisionRecord.mostReasons).map(\.headline)
        let what =
            "\(outcome.object) with the key \(outcome.key), \(outcome.isDeletion ? "deleted" : "written") by \(outcome.user)."
        let how =
            outcome.action == .overridden ? ["An annotation allowed it."] : []
        key = outcome.key
        entries = outcome.endpoints.map { endpoint in
            var entry = HistoryEntry(
                time: time, kind: .admission, code: outcome.action.rawValue, host: endpoint.host.name,
                port: endpoint.port,
                message: ([what] + how + reasons).joined(separator: " "))
            entry.person = outcome.user
            entry.reason = outcome.action == .overridden ? outcome.overrideReason : reasons.joined(separator: " ")
            entry.severity = outcome.action == .admitted ? .info : .critical
            return entry
        }
    }

    /// Returns the gap, if the state file cannot be used.
    package func store(in state: StateAccess) -> [Gap] {
        var gaps: [Gap] = []
        state.withStateFile(gaps: &gaps, store(in:))
        return gaps
    }

    package func store(in state: StateFile) throws(InputError) { try state.record(entries, key: key) }
}

import Model
import Verdicts

/// What can be said of a lineage that names no host, or with no app to judge by. Any key but the present one is then a
/// danger to whoever pins it.
enum UnjudgedLineageRule: FleetRule {
    static let questions: Questions = .lineages

    static func findings(in run: Run) -> [Finding] {
        let judged = Set(run.evidence.endpoints.flatMap(\.files.lineages).map(\.identity))
        return run.evidence.lineages.compactMap { lineage in
            if let failure = lineage.failure {
                return judged.contains(lineage.identity) ? nil : Finding(failure, release: nil)
            }
            if case .kept = lineage.nextKey { return nil }
            return run.fleet.releases.isEmpty ? doubt(about: lineage) : nil
        }
    }

    private static func doubt(about lineage: Lineage) -> Finding {
        let isOpen = lineage.nextKey.leaf == nil
        var finding = Finding(
            isOpen ? .renewalUnknown : .renewalWillRekey, severity: .warning, place: lineage.place,
            subject: lineage.name,
            "The next renewal of \(lineage.name) by \(lineage.client) \(isOpen ? "may bring" : "brings") another key, and no app was given to judge it by.",
            detail: isOpen ? "\(lineage.reason) \(lineage.evidence)" : lineage.reason, fix: lineage.fix)
        finding.host = lineage.hostNames.first
        return isOpen ? finding.reporting(Gap(.nextKeyUnknown)) : finding
    }
}

import FoundationEssentials
import Model
import Support

/// Many devices report that they refuse a chain. Only a count over the threshold is a finding.
enum FailureReportRule: FleetRule {
    static let questions: Questions = .failureReports
    /// Proxies send a steady trickle, so a foreign chain needs this many times the threshold.
    private static let foreignFactor: Int = 5

    static func findings(in run: Run) -> [Finding] {
        guard let reports = run.evidence.failureReports else { return [] }
        let totals = reports.tally.totals(since: run.time - reports.window)
        return totals.grouped { [$0.group.kind.rawValue, $0.group.host.name] }.compactMap { alike in
            let group = alike[0].group
            let count = alike.map(\.count).reduce(0, +)
            let isOwn = group.kind == .ownChain
            guard
                isOwn
                    ? count >= reports.threshold
                    : group.kind == .foreignChain && count >= foreignFactor * reports.threshold
            else { return nil }
            let senders = listed(alike.map { "\($0.count) \(isOwn ? "from" : "about") \($0.group.label.quoted)" })
            return Finding(
                isOwn ? .reportSurge : .foreignReports, endpoint: HostPort(group.host), cause: group.host.name,
                "Devices report that they refuse \(isOwn ? "your own" : "a foreign") chain for \(group.host).",
                detail: "In \(reports.window.spanInWords): \(senders). Anyone can send reports.",
                fix: isOwn
                    ? "Compare with `pinwatch check`. If the key or CA has just changed, put the old one back."
                    : "Find out whose CA that is: a proxy's, an attacker's, or that of a node which pinwatch does not probe."
            )
        }
    }
}

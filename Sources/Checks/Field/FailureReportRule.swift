import FoundationEssentials
import Model
import Support

/// Devices' failure reports, and how many within how long are news.
package struct FailureReports: Sendable {
    let tally: ReportTally
    let threshold: Int
    let window: Double

    package init(_ tally: ReportTally, threshold: Int, window: Double) {
        self.tally = tally
        self.threshold = threshold
        self.window = window
    }
}

/// Many devices report that they refuse a chain. Only a count over the threshold is a finding.
enum FailureReportRule {
    /// Proxies send a steady trickle, so a foreign chain needs this many times the threshold.
    private static let foreignFactor: Int = 5

    static func findings(in reports: FailureReports, at time: Date) -> [Finding] {
        let totals = reports.tally.totals(since: time - reports.window)
        return totals.grouped { [$0.group.kind.rawValue, $0.group.host.name] }.compactMap { alike in
            let group = alike[0].group
            let count = alike.map(\.count).reduce(0, +)
            let isOwn = group.kind == .ownChain
            guard
                isOwn
                    ? count >= reports.threshold
                    : group.kind == .foreignChain && count >= foreignFactor * reports.threshold
            else { return nil }
            return Finding(
                isOwn ? .reportSurge : .foreignReports, endpoint: HostPort(group.host), cause: group.host.name,
                .outside(.failureReports(alike.map { ($0.count, $0.group.label) }, window: reports.window)))
        }
    }
}

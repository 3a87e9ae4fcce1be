import Checks
import FoundationEssentials
import Model
import Support
import Verdicts

/// Everything that the dashboard and the metrics show.
package struct Overview: Sendable {
    package static let mostHistory: Int = 200

    package let evaluation: Evaluation
    /// Each with what lies ahead of it.
    package let statuses: [EndpointStatus]
    private let machineEvents: [Host: [Event]]
    /// Nil if there is no state file.
    package let history: [HistoryEntry]?
    /// Nil if there is no state file.
    package var past: Past?
    /// Until when the alerts of some endpoints are held back.
    package var silencedUntil: @Sendable (HostPort) -> Date? = { _ in nil }
    /// Nil unless the page may act. Then the ids of the findings that can be acknowledged, beside the open changes.
    package var acknowledgeable: Set<String>?
    /// Seconds between probes, if a daemon keeps this fresh.
    package var interval: Double?
    /// The last day's failure reports, if a daemon takes any.
    package var reports: [(group: ReportTally.Group, count: Int)]?

    /// `statuses` are those that a daemon has kept for the evaluation's endpoints.
    package init(_ evaluation: Evaluation, statuses: [EndpointStatus]? = nil, history: [HistoryEntry]?) {
        self.evaluation = evaluation
        self.history = history
        machineEvents = evaluation.machineEvents
        self.statuses = statuses ?? evaluation.endpoints.map { EndpointStatus($0) }
    }

    /// By date, with those of hosts that only other machines know.
    package var events: [Event] {
        let watched = machineEvents.isEmpty ? [] : Set(statuses.map(\.judged.host))
        let others = machineEvents.filter { !watched.contains($0.key) }.sorted { $0.key < $1.key }.flatMap(\.value)
        return (statuses.flatMap(events) + others).sorted { $0.time < $1.time }
    }

    package func firstLockout(of status: EndpointStatus) -> Date? {
        events(of: status).first { !$0.lockedOut.isEmpty }?.time
    }

    package func events(of status: EndpointStatus) -> [Event] {
        (status.outlook?.events ?? []).adding(reported: machineEvents[status.judged.host])
    }
}

extension Overview {
    /// Is anyone locked out?
    package enum Standing {
        case lockedOut([Finding]), critical, unknown, nothingJudged, onlyAcceptedLosses, allConnect
    }

    package var outages: [Finding] {
        evaluation.findings.filter { $0.state == .outage && $0.severity == .critical && $0.isRefusal }
    }

    package var standing: Standing {
        if case let outages = outages, !outages.isEmpty { return .lockedOut(outages) }
        if evaluation.worst == .critical { return .critical }
        if evaluation.isUndecided || !evaluation.errors.isEmpty { return .unknown }
        if evaluation.observations.isEmpty || evaluation.catalog.releases.isEmpty { return .nothingJudged }
        let refusesAnyone = evaluation.endpoints.contains { result in
            let refused = result.judged.observations.flatMap { $0.verdicts.cohorts { $0.outcome == .refused } }
            return !refused.isEmpty && !result.judged.concernedApps.isDisjoint(with: refused.map(\.info.app))
        }
        return refusesAnyone ? .onlyAcceptedLosses : .allConnect
    }
}

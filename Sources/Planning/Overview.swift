import Model
import Rules

/// Everything that the dashboard and the metrics show.
package struct Overview: Sendable {
    package static let mostHistory: Int = 200

    package let evaluation: Evaluation
    /// Each with what lies ahead of it.
    package let statuses: [EndpointStatus]
    /// Nil if there is no state file.
    package let history: [HistoryEntry]?
    /// Seconds between probes, if a daemon keeps this fresh.
    package var interval: Double?
    /// The last day's failure reports, if a daemon takes any.
    package var reports: [(group: ReportTally.Group, count: Int)]?

    /// `statuses` are those that a daemon has kept for the evaluation's endpoints.
    package init(_ evaluation: Evaluation, statuses: [EndpointStatus]? = nil, history: [HistoryEntry]?) {
        self.evaluation = evaluation
        self.history = history
        self.statuses = (statuses ?? evaluation.endpoints.map { EndpointStatus($0) }).map { status in
            var whole = status
            whole.outlook = status.outlook ?? EndpointStatus.Outlook(status.judged)
            return whole
        }
    }

    package var events: [Event] { statuses.flatMap { $0.outlook?.events ?? [] }.sorted { $0.time < $1.time } }
}

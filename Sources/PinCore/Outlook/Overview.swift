/// Everything that the dashboard and the metrics show.
package struct Overview: Sendable {
    package static let mostHistory: Int = 200

    package let report: Evaluation
    /// Each with what lies ahead of it.
    package let standings: [EndpointStatus]
    /// Nil if there is no state file.
    package let history: [HistoryEntry]?
    /// Seconds between probes, if a daemon keeps this fresh.
    package var interval: Double?
    /// The last day's failure reports, if a daemon takes any.
    package var reports: [(group: ReportTally.Group, count: Int)]?

    package init(report: Evaluation, standings: [EndpointStatus], history: [HistoryEntry]?) {
        self.report = report
        self.history = history
        self.standings = standings.map { standing in
            var whole = standing
            whole.ahead = standing.ahead ?? EndpointStatus.Ahead(standing.assessment)
            return whole
        }
    }

    package var events: [Event] { standings.flatMap { $0.ahead?.events ?? [] }.sorted { $0.time < $1.time } }
}

import FoundationEssentials

/// The latest that is known of one endpoint.
package struct Standing: Sendable {
    /// What lies ahead. It is dear to work out and seldom changes, so it is made when first asked for, and kept
    /// for an hour while the chains stay.
    package struct Ahead: Sendable {
        package let events: [Event]
        package let coverage: [Coverage]
        package let time: Date

        package init(_ assessment: Assessment) {
            (events, coverage, time) = (assessment.events(from: assessment.time), assessment.coverage, assessment.time)
        }
    }

    package let assessment: Assessment
    /// When every address last gave a chain.
    package let lastSuccess: Date?
    package var findings: [Finding] = []
    package var ahead: Ahead?

    package init(_ assessment: Assessment, after earlier: Standing?) {
        self.assessment = assessment
        lastSuccess = assessment.observations.allSatisfy { $0.chain != nil } ? assessment.time : earlier?.lastSuccess
        guard let earlier, let kept = earlier.ahead, abs(assessment.time.timeIntervalSince(kept.time)) < .hour,
            earlier.assessment.sightings.elementsEqual(assessment.sightings, by: { $0.chain === $1.chain })
        else { return }
        ahead = kept
    }
}

/// Everything that the dashboard and the metrics show.
package struct Overview: Sendable {
    package static let mostHistory: Int = 200

    package let report: Report
    /// Each with what lies ahead of it.
    package let standings: [Standing]
    /// Nil if there is no state file.
    package let history: [HistoryEntry]?
    /// Seconds between probes, if a daemon keeps this fresh.
    package var interval: Double?
    /// The last day's failure reports, if a daemon takes any.
    package var reports: [(group: ReportTally.Group, count: Int)]?

    package init(report: Report, standings: [Standing], history: [HistoryEntry]?) {
        self.report = report
        self.history = history
        self.standings = standings.map { standing in
            var whole = standing
            whole.ahead = standing.ahead ?? Standing.Ahead(standing.assessment)
            return whole
        }
    }

    package var events: [Event] { standings.flatMap { $0.ahead?.events ?? [] }.sorted { $0.time < $1.time } }
}

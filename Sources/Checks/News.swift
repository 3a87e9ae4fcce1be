import FoundationEssentials
import Model
import Verdicts

/// What pinwatch learns by other ways than its own probes and the apps' files.
package enum News: Sendable {
    case machines(MachineSurvey)
    /// One poll of the Certificate Transparency source at this position in the config.
    case feed(Int, gaps: [Gap])
    case failureReports(FailureReports)
    /// With the reasons for the holds that have been acknowledged.
    case admission(AdmissionOutcome, acknowledged: [String: String])
    /// What went wrong while a result was stored or sent, and the open problems that the run did not see itself.
    case trouble([Gap], open: [Finding] = [])
}

package func evaluate(_ news: News, catalog: ReleaseCatalog, at time: Date) -> Evaluation {
    var settlement = Settlement(catalog: catalog, time: time)
    let result: ScopeFindings
    switch news {
    case .machines(let survey):
        return Evaluation(
            .other, catalog: catalog, time: time, general: settlement.results(of: survey, about: nil), machines: survey)
    case .feed(let position, let gaps):
        result = settlement.result(in: .feed(position), FeedGapRule.findings(for: gaps), gaps: gaps)
    case .failureReports(let reports):
        result = settlement.result(in: .failureReports, FailureReportRule.findings(in: reports, at: time))
    case .admission(let outcome, let acknowledged):
        settlement.acknowledged = acknowledged
        result = settlement.result(in: .catalog, DeniedWriteRule.findings(for: outcome, by: settlement))
    case .trouble(let gaps, let open):
        result = settlement.result(in: .catalog, InputGapRule.findings(for: gaps) + open, gaps: gaps)
    }
    return Evaluation(.other, catalog: catalog, time: time, general: [result])
}

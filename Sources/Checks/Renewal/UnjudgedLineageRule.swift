import Model
import Verdicts

/// What can be said of a lineage that names no host, or with no app to judge by. Any key but the present one is then a
/// danger to whoever pins it.
enum UnjudgedLineageRule {
    static func findings(in survey: RenewalSurvey, catalog: ReleaseCatalog) -> [Finding] {
        let judged = Set(survey.endpoints.flatMap(\.files.lineages).map(\.identity))
        return survey.lineages.compactMap { lineage in
            if let failure = lineage.failure {
                return judged.contains(lineage.identity) ? nil : Finding(failure, release: nil)
            }
            if lineage.keepsKey { return nil }
            return catalog.releases.isEmpty ? doubt(about: lineage) : nil
        }
    }

    private static func doubt(about lineage: Lineage) -> Finding {
        let isOpen = lineage.nextKey.leaf == nil
        var finding = Finding(
            isOpen ? .renewalUnknown : .renewalWillRekey, severity: .warning, place: lineage.place,
            subject: lineage.name,
            .renewal(.nextKeyWithoutApps(LineageSummary(lineage))))
        finding.host = lineage.hostNames.first
        return isOpen ? finding.reporting(Gap(.nextKeyUnknown)) : finding
    }
}

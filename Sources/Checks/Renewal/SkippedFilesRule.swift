import Model
import Support
import Verdicts

/// Only `info`, because users' crontabs are closed on every machine, whether or not they renew anything.
enum SkippedFilesRule: EndpointRule {
    static func findings(for endpoint: JudgedEndpoint) -> [Finding] {
        RenewalPlan.lineages(of: endpoint).filter { !$0.skipped.isEmpty }.map { lineage in
            Finding(
                .filesSkipped, endpoint: endpoint.name, subject: lineage.name,
                .renewal(.filesSkipped(lineage.skipped))
            ).reporting(Gap(.filesSkipped(lineage.skipped), endpoint: endpoint.name))
        }
    }
}

import Model
import Verdicts

/// The client's newest certificate is past its renewal. One that is served is `AgeingRule`'s.
enum OverdueLineageRule: EndpointRule {
    static func findings(for endpoint: JudgedEndpoint) -> [Finding] {
        // Machines gather lineages of sites that are long gone.
        let isWanted =
            !endpoint.pinningCohorts.isEmpty || !endpoint.settings.renewals.isEmpty || endpoint.catalog.releases.isEmpty
        guard isWanted else { return [] }
        return RenewalPlan.lineages(of: endpoint).compactMap { lineage in
            guard let leaf = lineage.leaf, !endpoint.chains.contains(where: { $0.leaf == leaf }) else { return nil }
            let timeline = Timeline(leaf: leaf, schedule: lineage.schedule, cuts: [], firstDue: lineage.due)
            return AgeingRule.finding(
                for: leaf, isOverdue: timeline.isOverdue(at: endpoint.time), at: endpoint, addresses: [],
                client: lineage.client)
        }
    }
}

import Model
import Support
import Verdicts

/// What the `staging` addresses serve is a candidate, which the provider will put in service.
enum StagingRule: EndpointRule {
    static func findings(for endpoint: JudgedEndpoint) -> [Finding] {
        guard !endpoint.evidence.staged.isEmpty else { return [] }
        let evidence = EndpointEvidence(
            endpoint.settings, observations: endpoint.evidence.staged, files: endpoint.files, at: endpoint.evidence.time
        )
        let staged = JudgedEndpoint(evidence, catalog: endpoint.catalog, at: endpoint.time)
        let failures = evidence.observations.compactMap { seen in
            seen.error.map { "\(seen.address ?? "lookup"): \($0)" }
        }
        let isOpen =
            staged.verdictGaps.contains { $0.kind == .unknownVerdict }
            && staged.chains.contains { new in !endpoint.chains.contains { $0.chain.served == new.chain.served } }
        let unseen = Finding(.stagingUnknown, endpoint: endpoint.name, .outlook(.stagingUnknown(failures)))
            .reporting(Gap(.stagingUnknown, endpoint: endpoint.name))
        return staged.chains.flatMap { findings(for: $0, of: staged, at: endpoint) }
            + (failures.isEmpty && !isOpen ? [] : [unseen])
    }

    private static func findings(for new: ServedChain, of staged: JudgedEndpoint, at endpoint: JudgedEndpoint)
        -> [Finding]
    {
        func refused(by served: ServedChain, at judged: JudgedEndpoint) -> [Verdict] {
            (served.verdicts + judged.assumedVerdicts(on: served)).filter { $0.outcome == .refused }
        }
        let today = Set(endpoint.chains.flatMap { refused(by: $0, at: endpoint) }.map(\.cohort))
        let apps = endpoint.concernedApps
        let verdicts = refused(by: new, at: staged).filter {
            !today.contains($0.cohort) && apps.contains($0.release.app)
        }
        let lost = verdicts.map(\.cohort).unaccepted
        // A provider stops waiting for approval a week before the end.
        let isUrgent = NextKeyRule.isNear(endpoint.chains.map(\.leaf.notAfter).min(), at: endpoint.time)
        return verdicts.filter { lost.contains($0.cohort) }.map { verdict in
            Finding(
                .stagingRefused, severity: isUrgent ? .critical : nil, endpoint: endpoint.name,
                release: verdict.release,
                place: verdict.result.place, cause: new.leaf.fingerprint.base64,
                .outlook(.stagingRefused(users: lost.title, why: verdict.result.detail, at: new.addresses)))
        }
    }
}

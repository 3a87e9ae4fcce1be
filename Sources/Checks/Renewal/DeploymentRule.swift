import Model
import Verdicts

/// Compares the client's certificate with the installed one and with what is served. It needs no state.
enum DeploymentRule: EndpointRule {
    static func findings(for endpoint: JudgedEndpoint) -> [Finding] {
        RenewalPlan.lineages(of: endpoint).compactMap { finding(for: $0, at: endpoint) }
    }

    private static func finding(for lineage: Lineage, at endpoint: JudgedEndpoint) -> Finding? {
        guard let issued = lineage.leaf else { return nil }
        let files = endpoint.files
        let pending = PendingRenewal(of: lineage, at: endpoint)
        let installed = pending?.installed ?? files.installed(from: lineage).first
        let expected = installed?.chain.leaf ?? issued
        let live = endpoint.chains.filter { $0.isLive && $0.leaf.key.kind.family == expected.key.kind.family }
        if let installed, let pending {
            let fix = HookFact.Bypass.pointServer(at: installed.folder)
            if let bypass = DeploymentFindings.bypass(at: endpoint.evidence, serving: issued, fix: fix) {
                return bypass
            }
            if pending.isHeldBack {
                var hold = DeploymentFindings.blocked(
                    endpoint.name, issued: issued, deadline: live.map(\.leaf.notAfter).min() ?? expected.notAfter,
                    reason: .decision(pending.review.decision), fix: pending.review.fix(for: lineage), at: endpoint.time
                )
                hold.isSeenHarmless = DeploymentFindings.showNoHarm([endpoint], of: Hold.Leaf(issued))
                return hold
            }
            guard !files.isSettling else { return nil }
            return DeploymentFindings.notDeployed(
                endpoint.name, addresses: [], issued,
                .neverInstalled(folder: installed.folder, command: endpoint.command("hook", of: lineage)))
        }
        let stale = live.filter { $0.leaf != expected && $0.leaf.notBefore <= expected.notBefore }
        guard let first = stale.first, RenewalPlan(of: first.chain, at: endpoint).provider == nil, !files.isSettling
        else { return nil }
        return DeploymentFindings.notDeployed(
            endpoint.name, addresses: stale.flatMap(\.addresses), expected,
            .notReloaded(
                reloadAdvice(
                    to: installed?.chain ?? files.issued[issued], from: first.chain, lineage: lineage, at: endpoint)))
    }

    /// A reload deploys the chain on disk, so it is advised only if the hook would let that chain through.
    private static func reloadAdvice(
        to onDisk: Chain?, from served: Chain, lineage: Lineage, at endpoint: JudgedEndpoint
    ) -> HookFact.Reload {
        guard let onDisk else { return .safe }
        let time = max(endpoint.time, onDisk.leaf.notBefore)
        var candidate = Candidate(onDisk, for: [endpoint.settings], replacing: served)
        candidate.files = endpoint.files
        let review = CandidateReview(candidate, as: .renewal, in: endpoint.catalog, at: time)
        return switch review.decision {
        case .safe, .noWorse: .safe
        case .hold: .refused(review.fix(for: lineage))
        case .unknown: .unknown
        }
    }
}

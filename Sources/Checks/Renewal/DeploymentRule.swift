import Model
import Verdicts

/// Compares the client's certificate with the installed one and with what is served. It needs no state.
enum DeploymentRule: EndpointRule {
    static let questions: Questions = .renewal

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
            if let bypass = DeploymentFindings.bypass(at: endpoint.evidence, serving: issued, folder: installed.folder)
            {
                return bypass
            }
            if pending.isHeldBack {
                return DeploymentFindings.blocked(
                    endpoint.name, issued: issued, deadline: live.map(\.leaf.notAfter).min() ?? expected.notAfter,
                    reasons: pending.reasons, fix: pending.review.fix(for: lineage), at: endpoint.time)
            }
            guard !files.isSettling else { return nil }
            return DeploymentFindings.notDeployed(
                endpoint.name, addresses: [], issued, detail: "It was never installed to \(installed.folder).",
                fix: "Run the hook again, and read its output.")
        }
        let stale = live.filter { $0.leaf != expected && $0.leaf.notBefore <= expected.notBefore }
        guard let first = stale.first, RenewalPlan(of: first.chain, at: endpoint).keyManager == nil, !files.isSettling
        else { return nil }
        return DeploymentFindings.notDeployed(
            endpoint.name, addresses: stale.flatMap(\.addresses), expected,
            detail: "The server still has an earlier one.",
            fix: reloadAdvice(
                to: installed?.chain ?? files.issued[issued], from: first.chain, lineage: lineage, at: endpoint))
    }

    /// A reload deploys the chain on disk, so it is advised only if the hook would let that chain through.
    private static func reloadAdvice(
        to onDisk: Chain?, from served: Chain, lineage: Lineage, at endpoint: JudgedEndpoint
    ) -> String {
        guard let onDisk else { return "Reload the server." }
        let time = max(endpoint.time, onDisk.leaf.notBefore)
        let run = Run(evidence: Evidence(), fleet: endpoint.fleet, purpose: .hook, time: time)
        var candidate = Candidate(onDisk, for: [endpoint.settings], replacing: served)
        candidate.files = endpoint.files
        let review = CandidateReview(candidate, in: run)
        return switch review.decision {
        case .safe: "Reload the server."
        case .hold: "Do not reload the server: that would lock users out. " + review.fix(for: lineage)
        case .unknown: "Do not reload the server yet: nothing tells whether all users accept the certificate on disk."
        }
    }
}

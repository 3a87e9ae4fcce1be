import Model
import Support
import Verdicts

/// What follows from the hook's decision, and from what it then did.
enum HookConsequences {
    static func findings(of review: CandidateReview) -> [Finding] {
        let candidate = review.judged.candidate
        guard let outcome = candidate.outcome, let endpoint = candidate.endpoints.first?.name else { return [] }
        let lineage = candidate.files.lineages.first
        var findings = unjudgedChanges(in: review)
        if outcome.decision.folder != nil, outcome.decision.action != .unrelated, outcome.hold == nil {
            findings += (lineage?.bypasses ?? []).filter { !$0.fix.isEmpty }.map { Finding($0, release: nil) }
        }
        let judged = review.judged.endpoints[0]
        if let end = outcome.goesAheadBefore {
            findings.append(
                Finding(
                    .hookIneffective, severity: .critical, endpoint: endpoint, subject: "deadline",
                    .hook(.wentAhead(end: end, hasExpired: end <= judged.time))))
        }
        switch outcome.decision.action {
        case .heldBack:
            findings += held(review, outcome: outcome, at: judged)
        case .notStopped:
            findings.append(
                Finding(
                    .hookIneffective, endpoint: endpoint, subject: "unguarded",
                    .hook(
                        .notStopped(
                            client: outcome.client, canBeChanged: lineage?.canBeChanged == true,
                            review.fix(for: lineage)))))
        case .rolledBack:
            var failure = DeploymentFindings.notDeployed(
                endpoint, addresses: [], candidate.chain.leaf,
                .reloadFailed(outcome.reloadFailure ?? "", command: lineage.map { judged.command("hook", of: $0) }))
            failure.severity = .critical
            findings.append(failure)
        case .passed, .installed, .unrelated, .failed:
            break
        }
        return findings
    }

    private static func held(_ review: CandidateReview, outcome: HookOutcome, at endpoint: JudgedEndpoint) -> [Finding]
    {
        let candidate = review.judged.candidate
        let (leaf, lineage) = (candidate.chain.leaf, candidate.files.lineages.first)
        let probes = outcome.probes.map { JudgedEndpoint($0, catalog: review.judged.catalog, at: review.judged.time) }
        guard let (hold, restored) = outcome.hold, let lineage else {
            var blocked = DeploymentFindings.blocked(
                endpoint.name, issued: leaf, deadline: candidate.replaced?.leaf.notAfter, reason: nil,
                fix: review.fix(for: lineage), at: review.judged.time)
            blocked.isSeenHarmless = DeploymentFindings.showNoHarm(probes, of: Hold.Leaf(leaf))
            let fix = HookFact.Bypass.pointServer(at: outcome.decision.folder ?? "")
            return [blocked] + outcome.probes.compactMap { DeploymentFindings.bypass(at: $0, serving: leaf, fix: fix) }
        }
        // The renewal's own faults are told beside it.
        let blocked = HoldRule.finding(
            for: hold, of: lineage, inUse: restored, reasons: [], at: endpoint, probes: probes)
        let fix = HookFact.Bypass.rollback(command: endpoint.command("rollback", of: lineage))
        return [blocked] + outcome.probes.compactMap { DeploymentFindings.bypass(at: $0, serving: leaf, fix: fix) }
    }

    /// The releases for whose sake a change of key or root is held back, though nothing says that they refuse it.
    private static func unjudgedChanges(in review: CandidateReview) -> [Finding] {
        guard review.replacement?.isHarmless(despite: review.gaps) != true else { return [] }
        return review.openVerdicts.map { endpoint, verdict in
            let isAboutPath = [.pathDependent, .untrusted].contains(verdict.result.reason)
            return Finding(
                isAboutPath ? .pathDependent : .pinsUnreadable, severity: .critical, endpoint: endpoint,
                release: verdict.release, subject: "changed", cause: verdict.result.detail,
                .candidate(.changeUndecided(why: verdict.result.detail, hasEarlier: review.replacement != nil)))
        }
    }
}

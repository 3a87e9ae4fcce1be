import Model
import Verdicts

/// What follows from the hook's decision, and from what it then did.
enum HookConsequences {
    static func findings(of review: CandidateReview) -> [Finding] {
        let candidate = review.judged.candidate
        guard let outcome = candidate.outcome, let endpoint = candidate.endpoints.first?.name else { return [] }
        let lineage = candidate.files.lineages.first
        var findings = unjudgedChanges(in: review)
        if outcome.decision.folder != nil, outcome.decision.action != .unrelated {
            findings += (lineage?.bypasses ?? []).map { Finding($0, release: nil) }
        }
        switch outcome.decision.action {
        case .heldBack:
            findings.append(
                DeploymentFindings.blocked(
                    endpoint, issued: candidate.chain.leaf, deadline: candidate.replaced?.leaf.notAfter, reasons: [],
                    fix: review.fix(for: lineage), at: review.judged.time))
            findings += outcome.probes.compactMap {
                DeploymentFindings.bypass(at: $0, serving: candidate.chain.leaf, folder: outcome.decision.folder ?? "")
            }
        case .notStopped:
            findings.append(
                Finding(
                    .hookIneffective, endpoint: endpoint, subject: "unguarded",
                    "The hook cannot stop this renewal: \(outcome.client) has already switched to the new certificate, and the server takes it at its next reload.",
                    fix: "\(review.fix(for: lineage)) Then give the hook --install-to DIR, and point the server there.")
            )
        case .rolledBack:
            var failure = DeploymentFindings.notDeployed(
                endpoint, addresses: [], candidate.chain.leaf, detail: outcome.reloadFailure ?? "",
                fix: "Mend the server or the command, and run the hook again.")
            failure.severity = .critical
            findings.append(failure)
        case .passed, .installed, .unrelated, .failed:
            break
        }
        return findings
    }

    /// The releases for whose sake a change of key or root is held back, though nothing says that they refuse it.
    private static func unjudgedChanges(in review: CandidateReview) -> [Finding] {
        guard review.replacement?.keepsKeyAndRoot != true else { return [] }
        let change =
            review.replacement == nil ? "There is no earlier chain to compare with" : "The key or the root changed"
        return review.openVerdicts.map { endpoint, verdict in
            let isAboutPath = [.pathDependent, .untrusted].contains(verdict.result.reason)
            return Finding(
                isAboutPath ? .pathDependent : .pinsUnreadable, severity: .critical, endpoint: endpoint,
                release: verdict.release, subject: "changed", cause: verdict.result.detail,
                "\(change), and nothing tells whether \(verdict.release.title) would connect.",
                detail: verdict.result.detail,
                fix: "Make the release's pins readable, or pass --force if you know them.")
        }
    }
}

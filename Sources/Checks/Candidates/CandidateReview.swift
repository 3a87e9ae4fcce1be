import FoundationEssentials
import Model
import Verdicts

/// A candidate with every cohort's verdicts at each endpoint that would serve it.
struct JudgedCandidate {
    let candidate: Candidate
    let endpoints: [JudgedEndpoint]
    let fleet: Fleet
    let time: Date
}

/// The findings on one candidate, and the decision that follows from them.
struct CandidateReview {
    let judged: JudgedCandidate
    let replacement: Replacement?
    let findings: [Finding]
    let gaps: [Gap]
    let decision: Decision

    init(_ candidate: Candidate, in run: Run) {
        // The hook sees every certificate of a machine. One that nobody pins concerns no release.
        // Declared devices are judged at every host that the config lists.
        let isForDevices =
            run.fleet.releases.contains { !$0.devices.declared.isEmpty || !$0.devices.negotiates.isEmpty }
            && candidate.endpoints.contains { !run.fleet.listedEndpoints(of: $0.host).isEmpty }
        let isUnpinned =
            !isForDevices && run.purpose == .hook && candidate.files.keyHits.isEmpty
            && !candidate.endpoints.contains { run.fleet.pins($0.host) }
        let fleet = isUnpinned ? run.fleet.keeping(\.mayPinUnnamedHosts) : run.fleet
        let endpoints = candidate.endpoints.map { endpoint in
            var evidence = EndpointEvidence(endpoint, candidate: candidate.chain, files: candidate.files, at: run.time)
            evidence.observations[0].limits = candidate.serverLimits
            evidence.observations[0].replacedKey = candidate.replaced?.leaf.key.kind
            return JudgedEndpoint(evidence, fleet: fleet, at: run.time)
        }
        let questions = run.purpose.candidateQuestions
        judged = JudgedCandidate(candidate: candidate, endpoints: endpoints, fleet: run.fleet, time: run.time)
        replacement = Replacement(candidate, fleet: run.fleet, at: run.time)
        let found =
            Catalogue.findings(for: judged, asking: questions)
            + endpoints.flatMap { Catalogue.findings(for: $0, asking: questions) }
        findings = found.map(run.settled)
        gaps = findings.compactMap(\.gap) + endpoints.flatMap(\.verdictGaps)
        decision = decide(findings, gaps: gaps, replacing: replacement)
    }

    /// The findings with fixes that agree with the decision, and with what follows from it.
    func result(in run: Run) -> CandidateResult {
        var told = findings.map { replacement?.markingIfOld($0) ?? $0 }
        if run.purpose == .rotation {
            told = RotationAdvice.findings(told, of: self, in: run)
        } else {
            told = told.map(CandidateReview.withDeploymentAdvice)
        }
        if run.purpose == .hook { told += HookConsequences.findings(of: self).map(run.settled) }
        if judged.candidate.outcome?.decision.action == .heldBack {
            // A server that goes round the hook is not kept safe by a hold.
            for index in told.indices where told[index].code != .hookIneffective { told[index].isHeldBack = true }
        }
        return CandidateResult(
            candidate: judged.candidate, endpoints: judged.endpoints, findings: told,
            gaps: gaps + told.compactMap(\.gap))
    }

    /// The verdicts that are open for more users than `tolerate`.
    var openVerdicts: [(endpoint: HostPort, verdict: Verdict)] {
        judged.endpoints.flatMap { endpoint in
            let open = Set(endpoint.verdictGaps.filter { $0.kind == .unknownVerdict }.compactMap(\.release))
            return endpoint.chains.flatMap(\.verdicts).filter { open.contains($0.release) }.map { (endpoint.name, $0) }
        }
    }

    /// How to get past a hold.
    func fix(for lineage: Lineage?) -> String {
        guard case .hold(let reasons) = decision else {
            return
                "Close the gap that is reported, and run the hook again. If you know that all users accept the new key, pass --force."
        }
        guard let lockout = reasons.first(where: { $0.code == .lockout && !$0.isLockoutByDevices }) else {
            return reasons.gravestFirst[0].fix
        }
        guard let lineage, let endpoint = judged.endpoints.first(where: { $0.host.name == lockout.host }) else {
            return "Put the pinned key back in the ACME client's files, then renew with key reuse turned on."
        }
        return RenewalFix.text(for: lineage, at: endpoint)
    }

    private static func withDeploymentAdvice(_ finding: Finding) -> Finding {
        guard finding.code == .lockout, finding.severity == .critical, finding.release?.status != .upcoming else {
            return finding
        }
        var advised = finding
        advised.fix = "Do not deploy this chain. " + finding.fix
        return advised
    }
}

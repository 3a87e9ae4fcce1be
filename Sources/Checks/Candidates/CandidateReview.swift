import FoundationEssentials
import Model
import Support
import Verdicts

/// A candidate with every cohort's verdicts at each endpoint that would serve it.
struct JudgedCandidate {
    let candidate: Candidate
    let endpoints: [JudgedEndpoint]
    let catalog: ReleaseCatalog
    let time: Date
}

/// The findings on one candidate, and the decision that follows from them.
struct CandidateReview {
    enum Kind {
        case chain
        /// A pair that an action would install. It may be the only way out of an outage.
        case pair
        /// It is compared with the chain in use, and may be for a host that nobody pins.
        case renewal
        /// Only the users' verdicts count.
        case rotation
    }

    private let kind: Kind
    let settlement: Settlement
    let judged: JudgedCandidate
    let replacement: Replacement?
    let findings: [Finding]
    let gaps: [Gap]
    let decision: Decision

    init(_ candidate: Candidate, as kind: Kind, in all: ReleaseCatalog, at time: Date) {
        self.kind = kind
        settlement = Settlement(catalog: all, time: time, isDeciding: true)
        // The hook sees every certificate of a machine. One that nobody pins concerns no release.
        // Devices are judged at every host that the config lists.
        let isForDevices =
            all.releases.contains { !$0.platforms.isEmpty || !$0.devices.negotiates.isEmpty }
            && candidate.endpoints.contains { !all.listedEndpoints(of: $0.host).isEmpty }
        let isUnpinned =
            !isForDevices && kind == .renewal && candidate.files.keyHits.isEmpty
            && !candidate.endpoints.contains { all.pins($0.host) }
        let catalog = isUnpinned ? all.keeping(\.mayPinUnnamedHosts) : all
        let endpoints = candidate.endpoints.map { endpoint in
            var evidence = EndpointEvidence(endpoint, candidate: candidate.chain, files: candidate.files, at: time)
            evidence.observations[0].limits = candidate.serverLimits
            evidence.observations[0].replacedKey = candidate.replaced?.leaf.key.kind
            var judged = JudgedEndpoint(evidence, catalog: catalog, at: time)
            judged.chainInUse = candidate.replaced ?? candidate.served
            return judged
        }
        judged = JudgedCandidate(candidate: candidate, endpoints: endpoints, catalog: all, time: time)
        replacement = Replacement(candidate, catalog: all, at: time)
        let found =
            (CheckLists.ofCandidates + (kind == .renewal ? [RenewalChangeRule.self] : [])).flatMap { [judged] in
                $0.findings(for: judged)
            }
            + endpoints.flatMap((kind == .rotation ? CheckLists.verdicts : CheckLists.ofChains).findings)
        let isUncompared = kind == .chain && candidate.replaced == nil && candidate.served == nil
        findings = found.map(settlement.settled).map { isUncompared ? DeviceLockoutRule.uncompared($0) : $0 }
        gaps = findings.compactMap(\.gap) + endpoints.flatMap(\.verdictGaps)
        decision = decide(findings, gaps: gaps, replacing: replacement)
    }

    /// The findings with fixes that agree with the decision, and with what follows from it.
    var result: CandidateResult {
        var shown = findings.map { replacement?.markingIfOld($0) ?? $0 }
        if kind == .rotation {
            shown = RotationAdvice.findings(shown, of: self)
        } else if judged.candidate.outcome?.isOverridden == true {
            for index in shown.indices where shown[index].isRefusal || shown[index].isLockoutByDevices {
                let rollback = judged.endpoints[0].command("rollback", of: judged.candidate.files.lineages.first)
                shown[index].stance = .letThrough(rollback: rollback)
            }
        } else {
            shown = shown.map(CandidateReview.withDeploymentAdvice)
        }
        if kind == .renewal { shown += HookConsequences.findings(of: self).map(settlement.settled) }
        if judged.candidate.outcome?.decision.action == .heldBack {
            // A server that goes round the hook is not kept safe by a hold.
            for index in shown.indices where shown[index].code != .hookIneffective { shown[index].isHeldBack = true }
            // The client orders again, and the same change is then no news.
            for index in shown.indices where judged.candidate.outcome?.hold != nil {
                if let change = shown[index].change { shown[index].subject = "\(change.old) \(change.new)" }
            }
        }
        return CandidateResult(
            candidate: judged.candidate, endpoints: judged.endpoints, findings: shown,
            gaps: gaps + shown.compactMap(\.gap))
    }

    /// The verdicts that are open for more users than `tolerate`.
    var openVerdicts: [(endpoint: HostPort, verdict: Verdict)] {
        judged.endpoints.flatMap { endpoint in
            let open = Set(endpoint.verdictGaps.filter { $0.kind == .unknownVerdict }.compactMap(\.release))
            return endpoint.chains.flatMap(\.verdicts).filter { open.contains($0.release) }.map { (endpoint.name, $0) }
        }
    }

    /// How to get past a hold.
    func fix(for lineage: Lineage?) -> HoldFix {
        guard case .hold(let reasons) = decision else { return .closeGap }
        guard let lockout = reasons.first(where: { $0.code == .lockout && !$0.isLockoutByDevices }) else {
            return .mend(reasons.mostSevereFirst[0])
        }
        guard let lineage, let endpoint = judged.endpoints.first(where: { $0.host.name == lockout.host }) else {
            return .restorePinnedKey
        }
        return .renewal(RenewalFix(for: lineage, at: endpoint))
    }

    private static func withDeploymentAdvice(_ finding: Finding) -> Finding {
        guard finding.code == .lockout || finding.isLockoutByDevices, finding.severity == .critical,
            finding.release?.status != .upcoming
        else {
            return finding
        }
        return finding.taking(.doNotDeploy)
    }
}

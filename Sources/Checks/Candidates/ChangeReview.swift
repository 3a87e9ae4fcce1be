import FoundationEssentials
import Model
import Support
import Verdicts

/// The decision on a change, with the findings behind it. No caller amends the decision.
package struct ChangeReview: Sendable {
    package let decision: Decision
    package var evaluation: Evaluation

    /// The findings for which it does not go ahead.
    package var objections: [Finding] {
        switch decision {
        case .safe, .noWorse: []
        case .hold(let faults): faults
        case .unknown: evaluation.findings.filter { $0.gap?.kind == .unknownVerdict }
        }
    }
}

/// The one review behind `gate`, the hook, `rotate`, the actions, the admission webhook and `pinset sign`.
package func review(_ change: Change, catalog: ReleaseCatalog, at time: Date) -> ChangeReview {
    let reviewer = Reviewer(catalog: catalog, time: time)
    return switch change {
    case .chain(let candidate): reviewer.chain(candidate, as: .chain)
    case .renewal(let candidates, let served, let gaps): reviewer.renewal(candidates, served: served, gaps: gaps)
    case .pair(let candidate, let present): reviewer.pair(candidate, keepingDevicesOf: present)
    case .rotation(let candidates, let served): reviewer.rotation(candidates, served: served)
    case .key(let request): reviewer.key(request)
    case .authority(let old, let successors): reviewer.authority(old, successors: successors)
    case .pinSet(let served): reviewer.pinSet(served: served)
    case .write(let inner, let isPinned, let isChange):
        review(inner, catalog: catalog, at: time).asWrite(isPinned: isPinned, isChange: isChange)
    }
}

private struct Reviewer {
    /// Devices keep a signed set once they have it, so one is held to more than an app that can be built again.
    private static let criticalInSets: Set<FindingCode> = [
        .noBackupPin, .unwatchedPattern, .unreachable, .neverMatches,
    ]

    let catalog: ReleaseCatalog
    let time: Date

    private var settlement: Settlement { Settlement(catalog: catalog, time: time, isDeciding: true) }

    func chain(_ candidate: Candidate, as kind: CandidateReview.Kind) -> ChangeReview {
        let own = Reviewer(catalog: catalog.needed(for: candidate, at: time), time: time)
        let general = own.settlement.result(
            of: CheckLists.appFiles + CheckLists.releaseList, in: own.apps(for: [candidate]))
        return own.decided(.chains, [CandidateReview(candidate, as: kind, in: own.catalog, at: time)], general: general)
    }

    func renewal(_ candidates: [Candidate], served: [EndpointEvidence], gaps: [Gap]) -> ChangeReview {
        let reviews = candidates.map { CandidateReview($0, as: .renewal, in: catalog, at: time) }
        let known = Set(served.isEmpty ? [] : reviews.flatMap(\.findings).map(\.id))
        let endpoints = served.map { seen in
            let judged = JudgedEndpoint(seen, catalog: catalog, at: time)
            // A server may send something other than what the hook judged, such as the leaf without its chain.
            let refusals =
                seen.awaitedLeaf == nil
                ? [] : CheckLists.verdicts.findings(for: judged).filter { $0.isRefusal && !known.contains($0.id) }
            return settlement.result(at: judged, CheckLists.reach.findings(for: judged) + refusals, hasVerdicts: false)
        }
        let general = settlement.result(
            of: CheckLists.releaseList, in: apps(for: candidates, beside: served), gaps: gaps)
        return decided(.hook, reviews, endpoints: endpoints, general: general)
    }

    func rotation(_ candidates: [Candidate], served: [EndpointEvidence]) -> ChangeReview {
        decided(
            .chains, candidates.map { CandidateReview($0, as: .rotation, in: catalog, at: time) },
            endpoints: settlement.results(of: CheckLists.validity + CheckLists.reach, at: served, hasVerdicts: false),
            general: settlement.result(of: [], in: apps(for: candidates, beside: served)))
    }

    func key(_ request: RequestedKey) -> ChangeReview {
        let apps = AppFiles(
            catalog, judging: request.endpoints.map { EndpointEvidence($0, files: request.files, at: time) }, at: time)
        let found = RequestedKeyRule.findings(for: request, in: catalog, at: time)
        return decided(.key, [], general: settlement.result(of: CheckLists.releaseList, in: apps, adding: found))
    }

    /// A release whose pins are not known may rest on the CA, at a host that is watched or at one that only its pins name.
    func authority(_ old: Certificate, successors: [Certificate]) -> ChangeReview {
        var apps = AppFiles(catalog: catalog, time: time, judgesNoChain: true)
        apps.judgedHosts = catalog.watchedEndpoints.map(\.host) + HostPattern.everyHost.samples
        let keepsKey = old.pin == successors.first?.pin
        let found =
            keepsKey ? [] : ReplacedAuthorityRule.findings(replacing: old, with: successors, in: catalog, at: time)
        let general = settlement.result(of: [], in: apps, adding: found)
        return ChangeReview(
            decision: keepsKey
                ? .safe : decide(general.findings.filter(\.isRefusal), gaps: general.gaps, replacing: nil),
            evaluation: Evaluation(.key, catalog: catalog, time: time, general: [general]))
    }

    func pinSet(served: [EndpointEvidence]) -> ChangeReview {
        var strict = settlement
        strict.criticalCodes = Reviewer.criticalInSets
        var apps = AppFiles(catalog, judging: served, isAboutAllHosts: true, at: time)
        (apps.isPinSet, apps.findsDummies) = (true, true)
        let reviewed = decided(
            .chains, [],
            endpoints: strict.results(
                of: CheckLists.ofChains + CheckLists.reach + CheckLists.pinsInUse, at: served, hasVerdicts: true),
            general: strict.result(of: CheckLists.appFiles + [PinDesignRule.self, UnwatchedPatternRule.self], in: apps))
        let failed = reviewed.evaluation.gaps.filter { $0.error != nil }
        return failed.isEmpty
            ? reviewed
            : ChangeReview(decision: reviewed.decision.joined(with: .unknown(failed)), evaluation: reviewed.evaluation)
    }

    func pair(_ candidate: Candidate, keepingDevicesOf present: Chain?) -> ChangeReview {
        var compared = candidate
        compared.served = present
        let reviewed = chain(compared, as: .pair)
        guard reviewed.faultsOfPair.isEmpty else { return reviewed }
        let byDevices = reviewed.evaluation.findings.filter(\.isLockoutByDevices)
        if !byDevices.isEmpty {
            // A device that refuses the chain never tries its pins.
            let anywhere = ReleaseCatalog(releases: catalog.releases.map { $0.on([]) }, settings: catalog.settings)
            let byPins = Reviewer(catalog: anywhere, time: time).chain(candidate, as: .pair)
            if byPins.faultsOfPair.contains(where: { $0.code == .lockout }) { return byPins }
        }
        guard !reviewed.decision.isSafe else { return reviewed }
        let before = present.map { chain(Candidate($0, for: candidate.endpoints), as: .pair) }
        let out = before.map { Set($0.evaluation.findings.filter(\.isLockoutByDevices).map(\.release)) }
        let lost = byDevices.filter { out?.contains($0.release) == false }
        return ChangeReview(
            decision: lost.isEmpty ? reviewed.unlessUnknown : .hold(lost), evaluation: reviewed.evaluation)
    }

    private func apps(for candidates: [Candidate], beside served: [EndpointEvidence] = []) -> AppFiles {
        let coming = candidates.flatMap { candidate in
            candidate.endpoints.map { EndpointEvidence($0, files: candidate.files, at: time) }
        }
        return AppFiles(catalog, judging: served + coming, at: time)
    }

    private func decided(
        _ subject: Evaluation.Subject, _ reviews: [CandidateReview], endpoints: [EndpointResult] = [],
        general: ScopeFindings
    ) -> ChangeReview {
        let replacement = reviews.first?.replacement
        let rest = decide(
            endpoints.flatMap(\.findings) + general.findings, gaps: endpoints.flatMap(\.gaps) + general.gaps,
            replacing: replacement)
        let decision = reviews.map(\.decision).reduce(rest) { $0.joined(with: $1) }
        // A gap that cannot bear on this change does not fail the run.
        func settled(_ gaps: [Gap]) -> [Gap] { decision.isSafe && replacement != nil ? gaps.map(\.excused) : gaps }
        let candidates = reviews.map(\.result).map {
            CandidateResult(
                candidate: $0.candidate, endpoints: $0.endpoints, findings: $0.findings, gaps: settled($0.gaps))
        }
        let rests = ScopeFindings(
            scope: general.scope, findings: general.findings.map { replacement?.markingIfOld($0) ?? $0 },
            gaps: settled(general.gaps), unseen: general.unseen)
        return ChangeReview(
            decision: decision,
            evaluation: Evaluation(
                subject, catalog: catalog, time: time, endpoints: endpoints, candidates: candidates, general: [rests]))
    }
}

extension ChangeReview {
    /// What holds it back, other than devices that no key would satisfy and a release's own files.
    fileprivate var faultsOfPair: [Finding] {
        decision.isHold ? objections.filter { ($0.port != nil || $0.release == nil) && !$0.isLockoutByDevices } : []
    }

    /// The decision if its faults do not count.
    fileprivate var unlessUnknown: Decision {
        evaluation.isUndecided ? .unknown(evaluation.gaps.filter { $0.kind == .unknownVerdict }) : .noWorse
    }

    fileprivate func asWrite(isPinned: Bool, isChange: Bool) -> ChangeReview {
        guard !decision.isSafe, !(decision.isHold && isPinned) else { return self }
        // Whether a request comes back under a pinned CA shows when its Secret is written.
        let showsLater =
            evaluation.subject == .key
            && !evaluation.findings.contains { $0.gap?.kind == .unknownVerdict && $0.code != .pathDependent }
        return ChangeReview(decision: isChange && !showsLater ? unlessUnknown : .noWorse, evaluation: evaluation)
    }
}

extension ReleaseCatalog {
    /// Devices that took a remote set treat a candidate that keeps the key and the root as they treat the chain in
    /// use, so `gate` needs no set for it.
    fileprivate func needed(for candidate: Candidate, at time: Date) -> ReleaseCatalog {
        guard !settings.remoteSets.isEmpty, Replacement(candidate, catalog: self, at: time)?.keepsKeyAndRoot == true
        else { return self }
        var known = settings
        known.remoteSets.removeAll { $0.state == .notFetched }
        return ReleaseCatalog(
            releases: releases.filter { !($0.origin == .remoteSet && $0.hasUnknownPins) }, settings: known)
    }
}

extension Gap {
    fileprivate var excused: Gap {
        var minor = self
        if kind == .unknownVerdict, release != nil { minor.kind = .minor }
        return minor
    }
}

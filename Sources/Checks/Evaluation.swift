import FoundationEssentials
import Model
import Support
import Verdicts

/// All that one run found, and the status and exit code that follow. Its parts come only from `evaluate`.
package struct Evaluation: Sendable {
    package enum Status: String, Sendable { case ok, warning, critical, unknown }

    package let purpose: Purpose
    package let time: Date
    package let fleet: Fleet
    package let endpoints: [EndpointResult]
    package let candidates: [CandidateResult]
    package let general: [ScopeFindings]
    /// What the state file should now remember, for the endpoints whose history was in the evidence.
    package let drifts: [HostPort: Drift]
    /// Set for `gate`, `hook`, `rotate` and `pinset sign`.
    package let decision: Decision?
    /// What other machines reported, if they were read.
    package let machines: MachineSurvey?
    /// Gravest first, with waivers applied. Only those of the daemon may stand for several releases.
    package let findings: [Finding]
    package let gaps: [Gap]
    private let isJoined: Bool

    init(
        purpose: Purpose, time: Date, fleet: Fleet, endpoints: [EndpointResult], candidates: [CandidateResult],
        general: [ScopeFindings], drifts: [HostPort: Drift], decision: Decision?, machines: MachineSurvey?,
        isJoined: Bool = false
    ) {
        self.isJoined = isJoined
        self.machines = machines
        self.purpose = purpose
        self.time = time
        self.fleet = fleet
        self.endpoints = endpoints
        self.candidates = candidates
        self.general = general
        self.drifts = drifts
        self.decision = decision
        let ofEndpoints = endpoints.flatMap {
            purpose == .daemonRound || isJoined || !$0.judged.foldsReleases
                ? $0.findings : $0.findings.flatMap(\.unfolded).merged
        }
        findings = (candidates.flatMap(\.findings).merged + general.flatMap(\.findings) + ofEndpoints).gravestFirst
        gaps = candidates.flatMap(\.gaps) + general.flatMap(\.gaps) + endpoints.flatMap(\.gaps)
    }

    /// The daemon's latest results, which come from many rounds, as one.
    package init(
        joining endpoints: [EndpointResult], general: [ScopeFindings], machines: MachineSurvey? = nil, fleet: Fleet,
        at time: Date
    ) {
        self.init(
            purpose: .checkAll, time: time, fleet: fleet, endpoints: endpoints, candidates: [], general: general,
            drifts: [:], decision: nil, machines: machines, isJoined: true)
    }

    /// With what was learnt while storing and telling it: when its problems began, which others are open, and what went
    /// wrong.
    package func amended(since: [String: Date] = [:], open: [Finding] = [], gaps: [Gap]) -> Evaluation {
        guard !since.isEmpty || !open.isEmpty || !gaps.isEmpty else { return self }
        var evidence = Evidence(gaps: gaps)
        let own = open.isEmpty ? [] : Set(findings.map(\.id))
        evidence.openProblems = open.filter { !own.contains($0.id) }
        let more = evaluate(
            evidence, fleet: Fleet(releases: [], settings: fleet.settings.onlyWaiversAndOwners),
            purpose: .gaps, at: time)
        return Evaluation(
            purpose: purpose, time: time, fleet: fleet, endpoints: endpoints.map { $0.dated(since) },
            candidates: candidates, general: general + more.general, drifts: drifts, decision: decision,
            machines: machines, isJoined: isJoined)
    }

    /// What was served; with nothing served, the candidates. Empty if no verdict on a chain was asked for.
    package var observations: [JudgedObservation] {
        guard purpose.decides || purpose.questions.contains(.validity) else { return [] }
        return (endpoints.isEmpty ? candidates.flatMap(\.endpoints) : endpoints.map(\.judged)).flatMap(\.observations)
    }

    /// What kept pinwatch from doing its job, though the rest was judged.
    package var errors: [InputError] { gaps.compactMap(\.error).distinct }
    package var worst: Severity { findings.first?.severity ?? .info }
    /// Some verdict is unknown, for more users than `tolerate`.
    package var isUndecided: Bool { gaps.contains { $0.kind == .unknownVerdict } }

    /// Every verdict is known, nobody is refused beyond what is accepted, and no served key is weak or leaked.
    package var isServedSafely: Bool {
        let refusals: Set<FindingCode> = [.lockout, .invalidChain, .configRejected]
        let unsafeKeys: Set<FindingCode> = [.weakKey, .compromisedKey]
        return !isUndecided
            && !findings.contains { finding in
                finding.severity == .critical
                    && (refusals.contains(finding.code)
                        || unsafeKeys.contains(finding.code) && !finding.addresses.isEmpty)
            }
    }

    /// Whether this result holds all the way to `later`, which is that of the same evidence at a later time.
    ///
    /// Each date that a rule reads is passed only once, and then shows in a finding or a verdict. The exception is a
    /// certificate that ends before another on a second path begins.
    package func holds(until later: Evaluation) -> Bool {
        let onPaths = endpoints.flatMap(\.judged.evidence.chains).flatMap(\.signers.keys)
        return !onPaths.contains { time <= $0.notBefore && $0.notBefore <= later.time }
            && gaps == later.gaps
            && findings.elementsEqual(later.findings) {
                $0.id == $1.id && $0.severity == $1.severity && $0.message == $1.message
            }
            && observations.elementsEqual(later.observations) { $0.verdicts.outcomes == $1.verdicts.outcomes }
    }

    package func status(failOn threshold: Severity = .warning) -> Status {
        if worst == .critical { return .critical }
        if !errors.isEmpty { return .unknown }
        return isUndecided || (worst == .warning && threshold <= .warning) ? .warning : .ok
    }

    /// 0 fine, 1 warning or unknown verdict, 2 critical, 3 could not do the job.
    package func exitCode(failOn threshold: Severity) -> Int32 {
        switch status(failOn: threshold) {
        case .ok: 0
        case .warning: 1
        case .critical: 2
        case .unknown: 3
        }
    }
}

extension Fleet.Settings {
    package var onlyWaiversAndOwners: Fleet.Settings {
        var settings = Fleet.Settings(roots: roots)
        settings.waivers = waivers
        settings.endpoints = endpoints
        return settings
    }
}

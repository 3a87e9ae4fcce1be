import FoundationEssentials
import Model
import Support
import Verdicts

/// All that one run found, and the status and exit code that follow.
package struct Evaluation: Sendable {
    package enum Status: String, Sendable { case ok, warning, critical, unknown }

    /// What was judged, which decides what there is to show.
    package enum Subject: Sendable {
        /// What servers send, with their renewals.
        case servers
        /// A renewed chain, with what the hook did.
        case hook
        case chains
        /// ACME clients' files, and no chain.
        case renewals
        /// A key that has no certificate yet.
        case key
        case other
    }

    package let subject: Subject
    package let time: Date
    package let catalog: ReleaseCatalog
    package let endpoints: [EndpointResult]
    package let candidates: [CandidateResult]
    package let general: [ScopeFindings]
    /// What the state file should now remember, for the endpoints whose history was in the evidence.
    package let drifts: [HostPort: Drift]
    /// What other machines reported, if they were read.
    package let machines: MachineSurvey?
    /// Most severe first, with waivers applied. Only those of the daemon may stand for several releases.
    package let findings: [Finding]
    package let gaps: [Gap]
    private let keepsGroups: Bool

    init(
        _ subject: Subject, catalog: ReleaseCatalog, time: Date, endpoints: [EndpointResult] = [],
        candidates: [CandidateResult] = [],
        general: [ScopeFindings], drifts: [HostPort: Drift] = [:], machines: MachineSurvey? = nil,
        keepsGroups: Bool = false
    ) {
        self.subject = subject
        self.catalog = catalog
        self.time = time
        self.endpoints = endpoints
        self.candidates = candidates
        self.general = general
        self.drifts = drifts
        self.machines = machines
        self.keepsGroups = keepsGroups
        let ofEndpoints = endpoints.flatMap {
            keepsGroups || !$0.judged.groupsReleases
                ? $0.findings : $0.findings.flatMap(\.perRelease).merged
        }
        findings = (candidates.flatMap(\.findings).merged + general.flatMap(\.findings) + ofEndpoints).mostSevereFirst
        gaps = candidates.flatMap(\.gaps) + general.flatMap(\.gaps) + endpoints.flatMap(\.gaps)
    }

    /// The daemon's latest results, which come from many rounds, as one.
    package init(
        joining endpoints: [EndpointResult], general: [ScopeFindings], machines: MachineSurvey? = nil,
        catalog: ReleaseCatalog,
        at time: Date
    ) {
        self.init(
            .servers, catalog: catalog, time: time, endpoints: endpoints, general: general, machines: machines,
            keepsGroups: true)
    }

    /// With what was learnt while storing and telling it: when its problems began, which others are open, and what went
    /// wrong.
    package func amended(since: [String: Date] = [:], open: [Finding] = [], gaps: [Gap]) -> Evaluation {
        guard !since.isEmpty || !open.isEmpty || !gaps.isEmpty else { return self }
        let more = evaluate(.trouble(gaps, open: notAmongFindings(open)), catalog: catalog, at: time)
        return Evaluation(
            subject, catalog: catalog, time: time, endpoints: endpoints.map { $0.dated(since) }, candidates: candidates,
            general: general + more.general, drifts: drifts, machines: machines, keepsGroups: keepsGroups)
    }

    /// A lockout may be grouped on one side and not on the other.
    private func notAmongFindings(_ open: [Finding]) -> [Finding] {
        guard !open.isEmpty else { return [] }
        let ids = Set((findings + endpoints.flatMap(\.findings)).map(\.id))
        let refusals = Dictionary(grouping: findings.filter(\.isRefusal), by: \.endpoint)
        return open.filter { !ids.contains($0.id) }.flatMap { finding in
            guard finding.isRefusal, let seen = refusals[finding.endpoint] else { return [finding] }
            let singles = Set(seen.flatMap(\.perRelease).map(\.id))
            return finding.perRelease.filter { !singles.contains($0.id) }
        }
    }

    /// With `transform` applied to the findings that are about no single endpoint.
    package func mapGeneralFindings(_ transform: (Finding) -> Finding) -> Evaluation {
        Evaluation(
            subject, catalog: catalog, time: time, endpoints: endpoints, candidates: candidates,
            general: general.map { $0.mapFindings(transform) }, drifts: drifts, machines: machines,
            keepsGroups: keepsGroups)
    }

    /// What was served; with nothing served, the candidates. Empty if no verdict on a chain was asked for.
    package var observations: [JudgedObservation] {
        guard [.servers, .hook, .chains].contains(subject) else { return [] }
        return (endpoints.isEmpty ? candidates.flatMap(\.endpoints) : endpoints.map(\.judged)).flatMap(\.observations)
    }

    /// What kept pinwatch from doing its job, though the rest was judged.
    package var errors: [InputError] { gaps.compactMap(\.error).distinct }
    package var worst: Severity { findings.first?.severity ?? .info }
    /// Some verdict is unknown, for more users than `tolerate`.
    package var isUndecided: Bool { gaps.contains { $0.kind == .unknownVerdict } }

    /// Every verdict is known, nobody is refused beyond what is accepted, and no served key is weak, leaked or revoked.
    package var isServedSafely: Bool {
        let refusals: Set<FindingCode> = [.lockout, .invalidChain, .configRejected]
        let unsafeKeys: Set<FindingCode> = [.weakKey, .compromisedKey, .revoked]
        return !isUndecided
            && !findings.contains { finding in
                finding.severity == .critical
                    && (refusals.contains(finding.code)
                        || unsafeKeys.contains(finding.code) && !finding.addresses.isEmpty)
            }
    }

    package func status(failOn threshold: Severity = .warning) -> Status {
        if worst == .critical { return .critical }
        if !errors.isEmpty { return .unknown }
        return isUndecided || ((worst == .warning || hasUnreportedGap) && threshold <= .warning) ? .warning : .ok
    }

    /// A gap that no finding reports has not been waived either.
    private var hasUnreportedGap: Bool {
        let reported = Set(findings.compactMap(\.gap?.cause))
        return gaps.contains { $0.kind == .openQuestion && !reported.contains($0.cause) }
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

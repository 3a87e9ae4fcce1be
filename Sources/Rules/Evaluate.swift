import FoundationEssentials
import Model
import Support
import Verdicts

/// The only maker of a result. It runs the rules that `purpose` asks for, applies waivers and owners, and decides on
/// any candidate. It reads no file and no clock.
package func evaluate(_ evidence: Evidence, fleet: Fleet, purpose: Purpose, at time: Date) -> Evaluation {
    let run = Run(
        evidence: evidence, fleet: fleet.needed(for: evidence, purpose: purpose, at: time), purpose: purpose, time: time
    )
    let reviews = evidence.candidates.map { CandidateReview($0, in: run) }
    let foldsReleases = [.daemonRound, .checkAll, .checkHosts].contains(purpose) && run.fleet.isLarge
    var drifts: [HostPort: Drift] = [:]
    let endpoints = evidence.endpoints.map { seen in
        var judged = JudgedEndpoint(seen, fleet: run.fleet, at: time)
        judged.foldsReleases = foldsReleases
        let drift = evidence.histories[seen.endpoint.name].map { Drift(of: judged, since: $0) }
        drifts[seen.endpoint.name] = drift
        return result(
            for: judged, adding: (drift?.findings ?? []) + refusalsAfterInstall(at: judged, besides: reviews), in: run)
    }
    var general = generalFindings(in: run)

    var decision: Decision?
    if purpose.decides {
        let replacement = reviews.first?.replacement
        let rest = decide(
            endpoints.flatMap(\.findings) + general.flatMap(\.findings),
            gaps: endpoints.flatMap(\.gaps) + general.flatMap(\.gaps), replacing: replacement)
        decision = reviews.map(\.decision).reduce(rest) { $0.joined(with: $1) }
        general = general.map { part in part.mapFindings { replacement?.markingIfOld($0) ?? $0 } }
    }
    return Evaluation(
        purpose: purpose, time: time, fleet: run.fleet, endpoints: endpoints,
        candidates: reviews.map { $0.result(in: run) },
        general: general, drifts: drifts, decision: decision, machines: evidence.machines)
}

/// A server may send something other than what the hook judged, such as the leaf without its chain.
private func refusalsAfterInstall(at endpoint: JudgedEndpoint, besides reviews: [CandidateReview]) -> [Finding] {
    guard endpoint.evidence.awaitedLeaf != nil else { return [] }
    let told = Set(reviews.flatMap(\.findings).map(\.id))
    return Catalogue.findings(for: endpoint, asking: [.validity, .access]).filter {
        $0.isRefusal && !told.contains($0.id)
    }
}

private func result(for judged: JudgedEndpoint, adding more: [Finding], in run: Run) -> EndpointResult {
    var endpoint = judged
    var findings: [Finding]
    if run.purpose == .forecast {
        // What is served is judged while it is valid, and what lies ahead as of the start of the forecast.
        let ahead: Questions = [.renewal, .outlook]
        endpoint = ForecastBasis.endpoint(from: judged.evidence, fleet: run.fleet, start: run.time)
        findings = Catalogue.findings(for: endpoint, asking: run.purpose.questions.subtracting(ahead))
        findings += Catalogue.findings(
            for: JudgedEndpoint(endpoint.evidence, fleet: run.fleet, at: run.time), asking: ahead)
    } else {
        findings = Catalogue.findings(for: endpoint, asking: run.purpose.questions)
    }
    if run.purpose == .releaseGate { findings.removeAll { isServersFault($0, at: endpoint, in: run) } }
    findings = (findings + more).map(run.settled)
    for index in findings.indices where findings[index].isRefusal {
        findings[index].addressCount = Set(endpoint.evidence.observations.compactMap(\.address)).count
    }
    let verdictGaps = run.purpose.questions.contains(.access) ? endpoint.verdictGaps : []
    return EndpointResult(
        judged: endpoint, findings: findings, gaps: findings.compactMap(\.gap) + verdictGaps + endpoint.files.gaps)
}

/// What is wrong with a server is no fault of a build. Nor are devices that refuse the previous build's chains as well.
private func isServersFault(_ finding: Finding, at endpoint: JudgedEndpoint, in run: Run) -> Bool {
    guard let release = finding.release else {
        return finding.gap == nil && ![.backupNotPinned, .invalidChain].contains(finding.code)
    }
    guard finding.code == .deviceLockout || finding.isLockoutByDevices, let (new, old) = run.evidence.succession
    else { return false }
    let devices = release.part?.devices ?? new.devices.declared.compactMap(\.device)
    return !devices.isEmpty && devices.allSatisfy { old.isRefused(byItself: $0, at: endpoint) }
}

private func generalFindings(in run: Run) -> [ScopeFindings] {
    func part(_ scope: Scope, asking questions: Questions, collected: [Gap]) -> ScopeFindings {
        let findings = Catalogue.findings(in: run, asking: questions).map(run.settled)
        return ScopeFindings(scope: scope, findings: findings, gaps: (findings.compactMap(\.gap) + collected).distinct)
    }
    let questions = run.purpose.questions
    let collected = questions.contains(.inputs) ? run.collectedGaps : run.evidence.gaps
    var parts =
        run.purpose.scope.map {
            [part($0, asking: questions.subtracting([.monitor, .machines]), collected: collected)]
        } ?? []
    if questions.contains(.monitor) { parts.append(part(.monitor, asking: .monitor, collected: run.evidence.gaps)) }
    guard questions.contains(.machines), let survey = run.evidence.machines else { return parts }
    let all = part(.machines, asking: .machines, collected: [])
    let byMachine = Dictionary(grouping: all.findings, by: \.machine)
    let shared = survey.failure == nil ? [] : [Gap(.machinesUnavailable)]
    return parts
        + ([nil] + survey.machines.map(\.name)).map { name in
            let own = byMachine[name] ?? []
            return ScopeFindings(
                scope: name.map(Scope.machine) ?? .machines, findings: own, gaps: own.compactMap(\.gap) + shared)
        }
}

extension Fleet {
    /// Devices that took a remote set treat a candidate that keeps the key and the root as they treat the chain in
    /// use, so `gate` needs no set for it.
    fileprivate func needed(for evidence: Evidence, purpose: Purpose, at time: Date) -> Fleet {
        guard purpose == .gate, !settings.remoteSets.isEmpty, let candidate = evidence.candidates.first,
            Replacement(candidate, fleet: self, at: time)?.keepsKeyAndRoot == true
        else { return self }
        var known = settings
        known.remoteSets.removeAll { $0.state == .notFetched }
        return Fleet(
            releases: releases.filter { !($0.origin == .remoteSet && $0.hasUnknownPins) }, settings: known)
    }
}

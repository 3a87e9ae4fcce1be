import FoundationEssentials
import Model
import Rules
import Support
import Verdicts

/// What an evaluation says of one scope's problems.
package struct ScopeUpdate: Sendable {
    /// During a mass failure, that one finding speaks for these.
    static let massFailureCodes: Set<FindingCode> = [.unreachable, .invalidChain, .incompleteChain]
    private static let daemonCodes: Set<FindingCode> = [.reloadRefused, .monitorBehind, .listenerCertificate]

    package let scope: Scope
    let findings: [Finding]
    private let fleet: Fleet
    private var gaps: [Gap] = []
    /// Codes of which it says nothing. Nil stands for all: it then opens problems and ends none.
    private var silentOn: Set<FindingCode>? = []
    private var isUnwatched: Bool = false
    /// Somebody has let through what was held back.
    private var isOverridden: Bool = false
    /// False if the open changes could not be read from the state file.
    private var knowsChanges: Bool = true
    /// Set for an endpoint that was probed.
    private(set) var result: EndpointResult?
    /// Set for the hook.
    private(set) var renewal: RenewedCertificate?

    /// The updates of a check, or of any part of the daemon's work.
    package static func all(in evaluation: Evaluation, knowsChanges: Bool = true) -> [ScopeUpdate] {
        let fleet = evaluation.fleet
        let isMassFailure = evaluation.general.contains { $0.findings.contains { $0.code == .massFailure } }
        let muted = isMassFailure ? massFailureCodes : []
        let general = evaluation.general.map { part in
            guard evaluation.purpose == .checkHosts else {
                // A timer knows nothing of a daemon that shares its state file.
                let silentOn = evaluation.purpose == .checkAll ? daemonCodes : []
                return ScopeUpdate(
                    scope: part.scope, findings: part.findings, fleet: fleet, gaps: part.gaps, silentOn: silentOn)
            }
            let findings = part.findings.filter { $0.gap != nil || $0.code == .massFailure }
            return ScopeUpdate(scope: part.scope, findings: findings, fleet: fleet, silentOn: nil)
        }
        let fleetGaps = fleet.gapsInPinsAndFiles
        return general
            + evaluation.endpoints.map { result in
                ScopeUpdate(
                    scope: .endpoint(result.judged.name.description),
                    findings: result.findings.filter { !muted.contains($0.code) || result.judged.isOwnFault($0) },
                    fleet: fleet, gaps: result.gaps + fleetGaps + result.judged.untriedPins, silentOn: muted,
                    knowsChanges: knowsChanges, result: result)
            }
    }

    /// The updates of the hook. Gaps in the apps and the config are the fleet's problems, which any later check can
    /// end. A renewal that could not even be read is known only by its `files`.
    package static func ofHook(_ evaluation: Evaluation, files: String) -> [ScopeUpdate] {
        let fleet = evaluation.fleet
        let general = evaluation.general.flatMap(\.findings)
        let ofFleet = general.filter { $0.gap != nil && $0.code != .hookFailed }
        let fleetIDs = Set(ofFleet.map(\.id))
        let own = evaluation.findings.filter { !fleetIDs.contains($0.id) }.map { finding in
            var marked = finding
            if finding.code != .renewalBlocked { marked.subject += Problem.hookMark }
            return marked
        }
        let hasFailed = general.contains { $0.code == .hookFailed }
        let candidate = evaluation.candidates.first?.candidate
        let byFiles = Scope.hook("files " + files)
        let scope = candidate.map { Scope.hook("\($0.endpoints[0].name) \($0.chain.leaf.key.kind.family)") } ?? byFiles
        return [
            ScopeUpdate(
                scope: scope, findings: own, fleet: fleet, silentOn: hasFailed ? nil : [],
                renewal: candidate.map(RenewedCertificate.init)),
            ScopeUpdate(scope: .fleet, findings: ofFleet, fleet: fleet, silentOn: nil),
        ] + (hasFailed ? [] : [ScopeUpdate(scope: byFiles, findings: [], fleet: fleet)])
    }

    /// The updates of the admission webhook. Only a probe that has seen the object's own certificate can show it
    /// renewed.
    package static func of(_ outcome: AdmissionOutcome, _ evaluation: Evaluation) -> [ScopeUpdate] {
        let fleet = evaluation.fleet
        let renewal = outcome.replaced.flatMap { replaced in
            outcome.isReplacedServed ? RenewedCertificate(after: replaced) : nil
        }
        let ended = outcome.action == .denied ? [] : outcome.alsoEnds
        return [
            ScopeUpdate(
                scope: outcome.scope, findings: evaluation.findings, fleet: fleet,
                isOverridden: outcome.action == .overridden, renewal: renewal)
        ]
            + ended.map {
                ScopeUpdate(scope: $0, findings: [], fleet: fleet, isOverridden: outcome.action == .overridden)
            }
    }

    /// What a round learnt of the state file or the channels: `evaluation` has the findings for their gaps.
    package static func of(_ scope: Scope, _ evaluation: Evaluation) -> ScopeUpdate {
        ScopeUpdate(scope: scope, findings: evaluation.findings, fleet: evaluation.fleet)
    }

    /// Ends the problems of a scope that nothing looks at any more.
    package static func unwatching(_ scope: Scope, fleet: Fleet) -> ScopeUpdate {
        ScopeUpdate(scope: scope, findings: [], fleet: fleet, isUnwatched: true)
    }

    /// For the endpoints among `scopes` that are no longer watched. While some release's pins are not known, a host
    /// may have left the list only because of that, so then it takes `watch: false`.
    package static func unwatching(among scopes: [Scope], fleet: Fleet) -> [ScopeUpdate] {
        let watched = Set(fleet.watchedEndpoints.map(\.name.description))
        let listed = Set(fleet.settings.endpoints.map(\.name.description))
        let isListWhole = !fleet.releases.contains {
            $0.mayPinUnnamedHosts && $0.origin != .unlistedVersions
        }
        return scopes.compactMap { scope in
            guard case .endpoint(let name) = scope, !watched.contains(name), isListWhole || listed.contains(name) else {
                return nil
            }
            return unwatching(scope, fleet: fleet)
        }
    }

    /// It opens and updates the same problems.
    package var endingNothing: ScopeUpdate {
        var update = self
        update.silentOn = nil
        return update
    }

    var roots: Roots { fleet.roots }

    /// Nil unless the finding is a refusal on some devices, or on all that are declared.
    func devices(of finding: Finding) -> [Device]? {
        guard finding.isRefusal || finding.code == .deviceLockout, let info = finding.release else { return nil }
        let own = info.part?.devices ?? release(of: finding)?.devices.declared.compactMap(\.device) ?? []
        return own.isEmpty ? nil : own
    }

    private func release(of finding: Finding) -> Release? {
        finding.release.flatMap { info in fleet.releases.first { $0.info.isSameRelease(as: info) } }
    }

    /// Whether each device on which the problem was seen has been judged again. With none, that takes all the users.
    private func hasJudgedDevices(of problem: Problem) -> Bool {
        guard let release = release(of: problem.finding) else { return true }
        guard let devices = problem.devices else { return release.devices.isSelection != true }
        let cohorts = fleet.cohorts + (problem.finding.code == .deviceLockout ? fleet.assumed.cohorts : [])
        let judged = cohorts.filter { $0.release === release }.compactMap(\.device)
        return devices.allSatisfy(judged.contains)
    }

    /// Whether the chain that locked a release out is still served, to pins that are in the app itself.
    func isMendedByPins(_ finding: Finding) -> Bool {
        guard finding.code == .lockout, let endpoint = result?.judged else { return false }
        return endpoint.chains.contains { served in
            finding.subject == served.lockoutSubject
                && served.verdicts.contains {
                    finding.isAbout($0.release) && $0.result.pinned
                        && $0.cohort.release.origin == nil
                }
        }
    }

    func waives(_ finding: Finding, at time: Date) -> Bool {
        fleet.settings.waivers.contains { $0.covers(finding, at: time) }
    }

    /// Notes where a problem that is among the findings was seen. A change is about the endpoint as a whole.
    func noteAddresses(of problem: inout Problem, mayClear: Bool, at time: Date) {
        guard let result, problem.finding.change == nil, problem.scope == scope else { return }
        guard !problem.finding.addresses.isEmpty || !problem.addresses.isEmpty else { return }
        let isSure = mayClear && !gaps.contains { problem.finding.rests(on: $0, in: fleet) }
        _ = ProbedAddresses(result.judged.evidence).review(
            &problem, faultyAt: problem.finding.addresses, mayClear: isSure, at: time)
    }

    /// How a problem that is not among the findings has ended. Nil if this look does not show that it has.
    func ending(of problem: inout Problem, at time: Date) -> Ending? {
        guard problem.finding.group != nil else { return ending(ofOne: &problem, at: time) }
        // It lasts as long as that of any of its releases, and is a recovery only if it is one for all.
        let whole = problem
        var endings: [Ending] = []
        for finding in whole.finding.unfolded {
            var own = whole
            own.finding = finding
            own.devices = finding.release?.part?.devices ?? whole.devices
            guard let ending = ending(ofOne: &own, at: time) else { return nil }
            endings.append(ending)
            problem.addresses = own.addresses
        }
        return endings.max()
    }

    private func ending(ofOne problem: inout Problem, at time: Date) -> Ending? {
        let finding = problem.finding
        if isUnwatched { return .unwatched }
        if isOverridden { return .waived }
        guard let silentOn else { return nil }
        if waives(finding, at: time) { return .waived }
        guard !silentOn.contains(finding.code) else { return nil }
        if let change = finding.change, let result { return ending(of: change, code: finding.code, at: result.judged) }
        guard !gaps.contains(where: { finding.rests(on: $0, in: fleet) }) else { return nil }
        if isOutOfSight(finding) { return .unwatched }
        if finding.isRefusal || finding.code == .deviceLockout, !hasJudgedDevices(of: problem) {
            // `--device` may be only for this run.
            return release(of: finding)?.devices.isSelection == true ? nil : .unwatched
        }
        if isAccepted(finding) { return .waived }
        guard let result else { return .recovered }
        if finding.isAboutRenewalFiles, result.judged.mayHideLineage { return nil }
        if fleet.settings.hasRootsFromFlag, problem.roots.map({ $0 != roots.label }) == true { return nil }
        let probed = ProbedAddresses(result.judged.evidence)
        // A name that did not resolve is not looked up by a run with --connect.
        if finding.code == .unreachable, problem.addresses.isEmpty, probed.isRedirected { return nil }
        let hasLeft = probed.review(&problem, faultyAt: [], mayClear: true, at: time)
        return !problem.addresses.isEmpty ? nil : hasLeft ? .unwatched : .recovered
    }

    /// A change that is open no more was undone or accepted.
    private func ending(of change: Change, code: FindingCode, at endpoint: JudgedEndpoint) -> Ending? {
        guard knowsChanges, !endpoint.chains.isEmpty else { return nil }
        let isServed = endpoint.chains.flatMap(\.path).contains { $0.pin.base64 == change.new }
        return FindingCode.chainChanges.contains(code) && !isServed ? .recovered : .waived
    }

    /// The config no longer has the release, its pins for the host, or the files that showed it.
    private func isOutOfSight(_ finding: Finding) -> Bool {
        if finding.machine != nil,
            findings.contains(where: { $0.id == finding.id && $0.waiver?.reason == Ending.unwatched.rawValue })
        {
            return true
        }
        if let info = finding.release, finding.state != .blind {
            guard let release = fleet.releases.first(where: { $0.info.isSameRelease(as: info) }) else { return true }
            if finding.code == .lockout, let host = result?.judged.host, !release.constrains(host) { return true }
        }
        guard let endpoint = result?.judged else { return false }
        return finding.isAboutRenewalFiles && endpoint.settings.renewals.isEmpty && endpoint.files.lineages.isEmpty
    }

    /// The fault is still there, and the config now accepts it or makes it `info`.
    private func isAccepted(_ finding: Finding) -> Bool {
        if finding.code == .compromisedKey, !finding.addresses.isEmpty {
            return result?.judged.chains.flatMap(\.path).contains { $0.pin.base64 == finding.subject } == true
        }
        return finding.severity > .info
            && findings.contains { other in
                guard other.severity == .info else { return false }
                if other.code == .lockoutAccepted, finding.isRefusal, let release = finding.release {
                    return other.isAbout(release)
                }
                return other.refusesSameUsers(as: finding) || other.placeAndCause == finding.placeAndCause
            }
    }
}

extension Fleet {
    /// The gaps that every endpoint's problems may rest on.
    fileprivate var gapsInPinsAndFiles: [Gap] {
        settings.gaps + releases.filter(\.hasUnknownPins).map { Gap(.pinsLost, release: $0.info) }
    }
}

extension JudgedEndpoint {
    /// It was seen at an address that has no part in a mass failure.
    fileprivate func isOwnFault(_ finding: Finding) -> Bool {
        evidence.observations.contains {
            finding.code != .unreachable && $0.address.map(finding.addresses.contains) == true
                && $0.suspectFailure(in: fleet) == nil
        }
    }

    /// Of several lineages, only those of the chains that were seen are judged.
    fileprivate var mayHideLineage: Bool {
        files.lineages.count > 1 && !chains.isEmpty && evidence.observations.contains { $0.chain == nil }
    }

    /// A client that refuses the chain itself never tries its pins, so that shows nothing about them.
    fileprivate var untriedPins: [Gap] {
        let refused = chains.flatMap { $0.verdicts.having { $0.outcome == .refused && $0.stage == .chain } }
        return refused.map { Gap(.verdictUnknown, endpoint: name, release: $0.release) }
    }
}

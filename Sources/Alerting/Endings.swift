import Checks
import FoundationEssentials
import Model
import Support
import Verdicts

/// Whether a problem has ended, and how.
extension ScopeUpdate {
    /// For a problem that is not among the findings. Nil if this look does not show that it has ended.
    func ending(of problem: inout Problem, at time: Date) -> Ending? {
        switch absence {
        case .showsNothing: return nil
        case .ends(let ending): return ending
        case .awaits(let admitted):
            problem.renewal = problem.renewal ?? admitted
            return nil
        case .followsAnswer: break
        }
        guard problem.finding.group != nil else { return ending(ofOne: &problem, at: time) }
        // Its releases end alike, or it would have been split.
        var first = problem.about(problem.finding.perRelease[0])
        defer { problem.addresses = first.addresses }
        return ending(ofOne: &first, at: time)
    }

    /// Whether this look shows the same of each release of a problem that is not among its findings.
    func endsAlike(_ problem: Problem, at time: Date) -> Bool {
        let endings = problem.finding.perRelease.map { finding in
            var single = problem.about(finding)
            let ending = ending(of: &single, at: time)
            return [ending?.rawValue, ending == .recovered && isFixedByPins(finding) ? "by pins" : nil]
        }
        return endings.distinct.count == 1
    }

    private func ending(ofOne problem: inout Problem, at time: Date) -> Ending? {
        let finding = problem.finding
        if waives(finding, at: time) { return .waived }
        if let change = finding.change, let result { return ending(of: change, code: finding.code, at: result.judged) }
        switch answers.answer(to: finding, on: problem.devices, under: problem.roots) {
        case .unknown: return nil
        case .notApplicable: return .unwatched
        // It is `info` now. Another machine says why in the waiver.
        case .fail(let again): return again.waiver?.reason == Ending.unwatched.rawValue ? .unwatched : .waived
        case .pass: break
        }
        if isAccepted(finding) { return .waived }
        guard let result else { return .recovered }
        let probed = ProbedAddresses(result.judged.evidence)
        // A name that did not resolve is not looked up by a run with --connect.
        if finding.code == .unreachable, problem.addresses.isEmpty, probed.isRedirected { return nil }
        let hasLeft = probed.review(&problem, faultyAt: [], mayClear: true, at: time)
        return !problem.addresses.isEmpty ? nil : hasLeft ? .unwatched : .recovered
    }

    /// A change that is open no more was undone or accepted.
    private func ending(of change: Transition, code: FindingCode, at endpoint: JudgedEndpoint) -> Ending? {
        guard knowsChanges, !endpoint.chains.isEmpty else { return nil }
        let isServed = endpoint.chains.flatMap(\.path).contains { $0.pin.base64 == change.new }
        return FindingCode.chainChanges.contains(code) && !isServed ? .recovered : .waived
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

    /// Nil unless the finding is a refusal on some devices, or on all that are declared.
    func devices(of finding: Finding) -> [Device]? {
        guard finding.isRefusal || finding.code == .deviceLockout, let info = finding.release else { return nil }
        let declared = info.part?.devices ?? answers.release(of: finding)?.devices.declared.compactMap(\.device) ?? []
        return declared.isEmpty ? nil : declared
    }

    /// Whether the chain that locked a release out is still served, to pins that are in the app itself.
    func isFixedByPins(_ finding: Finding) -> Bool {
        guard finding.code == .lockout, let endpoint = result?.judged else { return false }
        return endpoint.chains.contains { served in
            finding.subject == served.lockoutSubject
                && served.verdicts.contains {
                    finding.isAbout($0.release) && $0.result.pinned
                        && $0.cohort.release.origin == nil
                }
        }
    }

    func isHiddenBySkippedFiles(_ finding: Finding) -> Bool {
        guard result != nil, finding.severity > .info, let gap = answers.gap(hiding: finding) else { return false }
        return switch gap.cause {
        case .filesSkipped, .lineageSkipped: true
        default: false
        }
    }

    func waives(_ finding: Finding, at time: Date) -> Bool {
        catalog.settings.waivers.contains { $0.covers(finding, at: time) }
    }

    /// Notes where a problem that is among the findings was seen. A change is about the endpoint as a whole.
    func noteAddresses(of problem: inout Problem, mayClear: Bool, at time: Date) {
        guard let result, problem.finding.change == nil, problem.scope == scope else { return }
        guard !problem.finding.addresses.isEmpty || !problem.addresses.isEmpty else { return }
        let isSure = mayClear && answers.gap(hiding: problem.finding) == nil
        _ = ProbedAddresses(result.judged.evidence).review(
            &problem, faultyAt: problem.finding.addresses, mayClear: isSure, at: time)
    }
}

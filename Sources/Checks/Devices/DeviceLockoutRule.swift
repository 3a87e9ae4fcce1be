import Model
import Support
import Verdicts

/// A device that nobody has declared refuses the chain, or only some states of a device do. That warns, unless the device
/// accepts the chain that a candidate would replace.
enum DeviceLockoutRule: EndpointRule {
    private typealias Refusal = (cohort: Cohort, result: ClientResult)

    private struct Case {
        let refusal: Refusal
        /// Those that refuse, where others of the same version do not.
        let states: [String]
        let isNew: Bool
    }

    static func findings(for endpoint: JudgedEndpoint) -> [Finding] {
        endpoint.chains.flatMap { served -> [Finding] in
            let assumed = endpoint.assumedVerdicts(on: served)
            guard !assumed.isEmpty || served.verdicts.hasResult(where: { $0.dissent != nil }) else { return [] }
            // What is refused with this machine's roots too has a finding of its own.
            let told = Set(
                served.verdicts.filter { $0.outcome == .refused && $0.cohort.device == nil }.map {
                    Cohort($0.cohort.release)
                })
            let untold = assumed.filter { !told.contains(Cohort($0.cohort.release)) }
            let refused: [Refusal] = untold.filter { $0.outcome == .refused }.map { ($0.cohort, $0.result) }
            let apps = endpoint.concernedApps
            let split = (untold + served.verdicts.having { $0.dissent != nil }).filter {
                $0.result.dissent?.result.outcome == .refused && apps.contains($0.release.app)
            }
            guard !refused.isEmpty || !split.isEmpty else { return [] }
            let accepted = (refused.map(\.cohort) + split.map(\.cohort) + served.verdicts.lockedOut).accepted
            let ofStates = split.compactMap { verdict in
                verdict.result.dissent.map { (cohort: verdict.cohort, dissent: $0) }
            }
            let wholly = refused.map {
                Case(refusal: $0, states: [], isNew: isNew($0.cohort, on: $0.cohort.states, at: endpoint))
            }
            let partly = ofStates.map { cohort, dissent in
                Case(
                    refusal: (cohort, dissent.result), states: dissent.states.map(\.title),
                    isNew: isNew(cohort, on: dissent.states, at: endpoint))
            }
            return (wholly + partly).grouped {
                [$0.refusal.result.detail, String($0.states.isEmpty), String($0.isNew)]
            }.flatMap { same in
                let found = findings(
                    for: same.map(\.refusal), states: same.flatMap(\.states).distinct, accepted: accepted, on: served,
                    at: endpoint)
                return same[0].isNew ? found.map(asNewFault) : found
            }
        }
    }

    /// With no chain in use to compare, nothing tells whether a refusal is new.
    static func uncompared(_ finding: Finding) -> Finding {
        guard finding.code == .deviceLockout, finding.severity == .warning,
            case .refusal(.onDevices(_, states: [], _, _)) = finding.fact
        else { return finding }
        return finding.taking(.uncompared).reporting(
            Gap(.verdictUnknown, endpoint: finding.endpoint, release: finding.release))
    }

    /// Whether one of `states` takes the chain in use. One that has just run out is compared as it last worked.
    private static func isNew(_ cohort: Cohort, on states: [DeviceState], at endpoint: JudgedEndpoint) -> Bool {
        guard let inUse = endpoint.chainInUse else { return false }
        let before = cohort.verdict(
            host: endpoint.host, chain: inUse, at: inUse.leaf.nearestValidMoment(to: endpoint.time),
            server: endpoint.chains.first?.server ?? ServerTraits()
        ).result
        let refusing = before.dissent.flatMap { $0.result.outcome == .refused ? $0.states.map(\.store.bit) : nil } ?? []
        return before.outcome != .refused && states.contains { !refusing.contains($0.store.bit) }
    }

    private static func asNewFault(_ finding: Finding) -> Finding {
        guard finding.severity > .info else { return finding }
        var new = finding
        (new.severity, new.obstacle) = (.critical, .devices)
        new.subject += " new"
        return new
    }

    /// `states` are those that refuse, where others of the same versions do not.
    private static func findings(
        for refused: [Refusal], states: [String], accepted: Set<Cohort>, on served: ServedChain,
        at endpoint: JudgedEndpoint
    ) -> [Finding] {
        let result = refused[0].result
        let fact = RefusalFact.onDevices(
            refused.compactMap(\.cohort.device), states: states, result,
            DeviceAdvice(for: refused, on: served, at: endpoint))
        let subject = "\(states.isEmpty ? "assumed" : "states") \(result.stage) \(result.reason?.rawValue ?? "")"
        return refused.map { cohort, result in
            Finding(
                .deviceLockout, severity: accepted.contains(cohort) ? .info : nil, endpoint: endpoint.name,
                addresses: served.addresses,
                release: cohort.info, place: result.place, subject: subject, cause: "\(subject) \(result.detail)",
                .refusal(fact)
            ).taking(accepted.contains(cohort) ? .lossAccepted : nil)
        }
    }
}

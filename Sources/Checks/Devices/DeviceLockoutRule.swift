import Model
import Support
import Verdicts

/// A device that nobody has declared refuses the chain, or only some states of a device do. That warns, unless the device
/// accepts the chain that a candidate would replace.
enum DeviceLockoutRule: EndpointRule {
    private typealias Refusal = (cohort: Cohort, result: ClientResult)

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
            let losing = newlyRefused(among: refused.map(\.cohort), at: endpoint)
            return refused.grouped { [$0.result.detail, String(losing.contains($0.cohort))] }.flatMap { same in
                let found = findings(for: same, states: [], accepted: accepted, on: served, at: endpoint)
                return losing.contains(same[0].cohort) ? found.map(asNewFault) : found
            }
                + ofStates.grouped(by: \.dissent.result.detail).flatMap { same in
                    let states = same.flatMap(\.dissent.states).map(\.title).distinct
                    return findings(
                        for: same.map { ($0.cohort, $0.dissent.result) }, states: states, accepted: accepted,
                        on: served, at: endpoint)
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

    /// A chain that has just run out is compared as it last worked.
    private static func newlyRefused(among cohorts: [Cohort], at endpoint: JudgedEndpoint) -> Set<Cohort> {
        guard let inUse = endpoint.chainInUse else { return [] }
        let time = inUse.leaf.nearestValidMoment(to: endpoint.time)
        let server = endpoint.chains.first?.server ?? ServerTraits()
        return Set(
            cohorts.filter {
                $0.verdict(host: endpoint.host, chain: inUse, at: time, server: server).outcome != .refused
            })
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

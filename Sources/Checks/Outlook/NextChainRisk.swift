import FoundationEssentials
import Model
import Support
import Verdicts

/// The users who connect today, and whom the same next chains would lock out.
package struct NextChainRisk: Sendable {
    package struct Reason: Hashable, Sendable {
        package let cause: NextChain.Cause
        package let authority: String?
        package let root: String?
    }

    package let reasons: [Reason]
    /// Nil if it may come on any day.
    package let due: Date?
    package let cohorts: [Cohort]
    /// Every chain that the renewal may bring locks them out.
    package let isCertain: Bool
    /// Their devices refuse the chains, whatever is pinned.
    package let isByDevices: Bool
    /// The ACME client's settings ask for the chains.
    let isOrdered: Bool
    /// Where their pins are written.
    let places: [Place?]

    /// Less those who lose by the next key alone or by any other intermediate, since those causes have their own findings.
    package static func all(after base: Chain, at endpoint: JudgedEndpoint) -> [NextChainRisk] {
        let plan = RenewalPlan(of: base, at: endpoint)
        guard plan.authority != .private || plan.provider != nil || plan.lineage?.ordering.otherDirectory != nil else {
            return []
        }
        let chains = NextChains(after: base, at: endpoint).all.filter { $0.leavingRoot == nil }
        var refusals = chains.map { $0.refusals(at: endpoint) }
        guard refusals.contains(where: { !$0.isEmpty }) else { return [] }
        let issuer = plan.replaceableIssuer
        let today = Set(endpoint.refusals(of: HypotheticalChain(base)).map(\.cohort))
        let toldElsewhere = today.union(
            endpoint.refusals(
                of: HypotheticalChain(base, leaf: plan.nextKey ?? .same, exchanging: issuer.map { [$0: nil] } ?? [:])
            ).map(\.cohort))
        for (index, next) in chains.enumerated() {
            refusals[index].removeAll { (next.chain == nil ? today : toldElsewhere).contains($0.cohort) }
        }
        return all(of: chains, refusals: refusals)
    }

    /// With no chain at hand, by the config's provider alone. One that keeps to a CA harms only those who take none of its
    /// CAs for any type of key.
    static func all(of provider: Provider, at endpoint: JudgedEndpoint) -> [NextChainRisk] {
        let chains = provider.nextChains(due: nil, at: endpoint)
        var refusals = chains.map { next in
            next.refusals(at: endpoint).filter { verdict in
                let pins = endpoint.pins(of: verdict.cohort).map(\.pin)
                return verdict.result.stage == .pins && pins.contains { KnownAuthority.of($0) != nil }
                    && !pins.areFleeting(at: endpoint.time)
            }
        }
        if !provider.practice.switches {
            let byRoot = chains.indices.grouped { chains[$0].root?.pin }.map {
                Set($0.flatMap { refusals[$0] }.map(\.cohort))
            }
            refusals = refusals.map { $0.filter { verdict in byRoot.allSatisfy { $0.contains(verdict.cohort) } } }
        }
        return all(of: chains, refusals: refusals)
    }

    /// The devices of one release that are refused at one step share a risk, and so do releases that are refused alike.
    private static func all(of chains: [NextChain], refusals: [[Verdict]]) -> [NextChainRisk] {
        let pairs = zip(chains.indices, refusals).flatMap { index, verdicts in
            verdicts.map { (index: index, verdict: $0) }
        }
        struct Key<Subject: Hashable>: Hashable {
            let subject: Subject
            let isByDevices: Bool
        }
        let parts = pairs.grouped { pair in
            Key(
                subject: ObjectIdentifier(pair.verdict.cohort.release),
                isByDevices: pair.verdict.result.stage == .device)
        }
        let risks = parts.grouped { part in
            Key(subject: part.map(\.index).distinct, isByDevices: part[0].verdict.result.stage == .device)
        }
        return risks.map { alike in
            let own = alike[0].map(\.index).distinct.map { chains[$0] }
            let verdicts = alike.joined().map(\.verdict).distinct(by: \.cohort)
            // Where some of a release's devices are refused, they say more than this machine's store does.
            let onDevices = Set(verdicts.filter { $0.cohort.device != nil }.map { ObjectIdentifier($0.cohort.release) })
            let shown = verdicts.filter {
                $0.cohort.device != nil || $0.release.part != nil
                    || !onDevices.contains(ObjectIdentifier($0.cohort.release))
            }
            let renewals = chains.count { $0.due != nil }
            return NextChainRisk(
                reasons: own.map { Reason(cause: $0.cause, authority: $0.authority, root: $0.root?.name) }.distinct,
                due: own.compactMap(\.due).min(), cohorts: shown.map(\.cohort),
                isCertain: renewals > 0
                    && alike.joined().count { chains[$0.index].due != nil } == renewals * verdicts.count,
                isByDevices: verdicts[0].result.stage == .device, isOrdered: own.contains(where: \.isOrdered),
                places: shown.map(\.result.place))
        }
    }

    /// The devices that refuse one of `chains` before any pin is looked at.
    package static func devicesRefusing(_ chains: [NextChain], at endpoint: JudgedEndpoint) -> [Device] {
        Set(
            chains.flatMap { $0.refusals(at: endpoint) }.filter { $0.result.stage == .device }.compactMap(
                \.cohort.device)
        ).sorted()
    }

    /// The cohorts whose loss is not accepted. A device that nobody has declared counts only where other pins or settings would help.
    package func losses(in catalog: ReleaseCatalog) -> [Cohort] {
        (isByDevices && !isOrdered ? cohorts.filter { !catalog.assumed.cohorts.contains($0) } : cohorts).unaccepted
    }
}

extension [Pin] {
    /// Each is a known CA's, and none is a root that lasts.
    func areFleeting(at time: Date) -> Bool {
        !isEmpty && allSatisfy { KnownAuthority.of($0).map { !$0.isLastingRoot(at: time) } ?? false }
    }
}

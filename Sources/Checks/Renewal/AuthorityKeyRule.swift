import FoundationEssentials
import Model
import Support
import Verdicts

/// A private CA that releases pin is itself renewed, and gets another key.
enum AuthorityKeyRule: EndpointRule {
    static func findings(for endpoint: JudgedEndpoint) -> [Finding] {
        RenewalPlan.lineages(of: endpoint).flatMap { lineage in
            lineage.authorities.flatMap { findings(for: $0, above: lineage, at: endpoint) }
        }
    }

    private static func findings(for authority: Lineage, above lineage: Lineage, at endpoint: JudgedEndpoint)
        -> [Finding]
    {
        let present = authority.leaf?.key
        if authority.nextKey.leaf == .same || authority.nextKey.leaf == present.map(LeafKey.key) && present != nil {
            return []
        }
        let summary = LineageSummary(authority)
        func finding(_ code: FindingCode, _ cohort: Cohort, _ fact: RenewalFact) -> Finding {
            Finding(
                code,
                severity: code == .renewalWillRekey && NextKeyRule.isNear(authority.due, at: endpoint.time)
                    ? .critical : .warning,
                endpoint: endpoint.name, release: cohort.info, place: authority.place, subject: "CA \(authority.name)",
                cause: "\(authority.place) \(authority.name)", .renewal(fact))
        }
        let lost = losses(with: authority, above: lineage, at: endpoint)
        if let lost, authority.nextKey.leaf != nil {
            let fact = RenewalFact.authorityKeyRefused(
                summary, Due(authority.due, at: endpoint.time), users: lost.title)
            return lost.map { finding(.renewalWillRekey, $0, fact) }
        }
        let exposed =
            lost
            ?? endpoint.pinningReleases.filter { cohort in
                cohort.info.status != .retired && !endpoint.pins(of: cohort).allSatisfy { $0.level == .leaf }
            }
        return exposed.map {
            finding(
                .renewalUnknown, $0, .authorityKeyUnknown(summary, isChainSeen: lost != nil)
            )
            .reporting(Gap(.nextKeyUnknown, endpoint: endpoint.name, release: $0.info))
        }
    }

    /// Those who connect now, and would not under the CA's next key. Nil if no chain through the CA is known.
    private static func losses(with authority: Lineage, above lineage: Lineage, at endpoint: JudgedEndpoint)
        -> [Cohort]?
    {
        let bases = endpoint.knownChains(of: lineage)
        guard let pin = authority.leaf?.pin,
            let base = bases.first(where: { $0.paths.contains { $0.certificates.contains { $0.pin == pin } } })
        else { return nil }
        let next: Pin? = if case .key(let key) = authority.nextKey.leaf { key.pin } else { nil }
        let already = Set(endpoint.losses(on: HypotheticalChain(base)))
        return endpoint.losses(on: HypotheticalChain(base, exchanging: [pin: next])).filter { !already.contains($0) }
    }
}

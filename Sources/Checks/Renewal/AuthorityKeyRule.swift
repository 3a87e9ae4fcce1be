import FoundationEssentials
import Model
import Support
import Verdicts

/// A private CA that releases pin is itself renewed, and gets another key.
enum AuthorityKeyRule: EndpointRule {
    static let questions: Questions = .renewal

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
        let title = "The next renewal of the CA \(authority.name) by \(authority.client)"
        func finding(_ code: FindingCode, _ cohort: Cohort, _ headline: String, detail: String) -> Finding {
            Finding(
                code,
                severity: code == .renewalWillRekey && NextKeyRule.isNear(authority.due, at: endpoint.time)
                    ? .critical : .warning,
                endpoint: endpoint.name, release: cohort.info, place: authority.place, subject: "CA \(authority.name)",
                cause: "\(authority.place) \(authority.name)", headline, detail: detail, fix: authority.fix)
        }
        let lost = losses(with: authority, above: lineage, at: endpoint)
        if let lost, authority.nextKey.leaf != nil {
            let headline =
                "\(title)\(NextKeyRule.when(authority.due, at: endpoint.time)) brings a key that would lock out \(lost.title)."
            return lost.map { finding(.renewalWillRekey, $0, headline, detail: authority.reason) }
        }
        let exposed =
            lost
            ?? endpoint.pinningReleases.filter { cohort in
                cohort.info.status != .retired && !endpoint.pins(of: cohort).allSatisfy { $0.level == .leaf }
            }
        let unseen = lost == nil ? " Its chain was not seen, so nothing tells whether it is pinned." : ""
        return exposed.map {
            finding(
                .renewalUnknown, $0, "\(title) may lock out users, and the files do not tell.",
                detail: authority.reason + unseen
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

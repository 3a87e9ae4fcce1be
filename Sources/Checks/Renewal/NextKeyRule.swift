import FoundationEssentials
import Model
import Support
import Verdicts

/// The key that the next renewal brings is refused, or the files do not tell which it is.
enum NextKeyRule: EndpointRule {
    /// A renewal that is this near is critical.
    private static let urgency: Double = 14 * .day

    static func findings(for endpoint: JudgedEndpoint) -> [Finding] {
        // Without the roots, every pin on one would look like a leaf's.
        guard endpoint.catalog.roots.error == nil else { return [] }
        return RenewalPlan.lineages(of: endpoint).filter { $0.failure == nil }.flatMap {
            findings(for: $0, at: endpoint)
        }
    }

    static func isNear(_ due: Date?, at time: Date) -> Bool {
        due.map { $0.timeIntervalSince(time) <= urgency } ?? false
    }

    private static func findings(for lineage: Lineage, at endpoint: JudgedEndpoint) -> [Finding] {
        let (refused, open) = verdicts(on: lineage.nextKey.leaf ?? .fresh, of: lineage, at: endpoint)
        guard !refused.isEmpty || !open.isEmpty else { return [] }
        let accepted = refused.map(\.cohort).accepted
        let acceptedWithOpen = (refused + open).map(\.cohort).accepted
        let (summary, fix) = (LineageSummary(lineage), RenewalFix(for: lineage, at: endpoint))
        func finding(_ code: FindingCode, _ severity: Severity, _ verdict: Verdict, _ fact: RenewalFact)
            -> Finding
        {
            Finding(
                code, severity: severity, endpoint: endpoint.name, release: verdict.release, place: lineage.place,
                subject: lineage.name,
                cause: "\(lineage.place) \(lineage.name)", .renewal(fact)
            ).taking(severity == .info ? .lossAccepted : nil)
        }
        func doubt(_ verdict: Verdict, isChainUnjudged: Bool) -> Finding {
            let isAccepted = acceptedWithOpen.contains(verdict.cohort)
            return finding(
                .renewalUnknown, isAccepted ? .info : .warning, verdict,
                .nextKeyUnknown(summary, isChainUnjudged: isChainUnjudged, fix)
            )
            .reporting(
                Gap(.nextKeyUnknown, kind: isAccepted ? .minor : nil, endpoint: endpoint.name, release: verdict.release)
            )
        }
        if case .unknown = lineage.nextKey {
            return (refused + open).map { doubt($0, isChainUnjudged: false) }
        }
        let due = endpoint.evidence.renewalWindow(of: lineage.leaf)?.start ?? lineage.due
        // Not every client follows the CA's window.
        let isUrgent = [due, lineage.due].contains { isNear($0, at: endpoint.time) }
        let fact = RenewalFact.nextKeyRefused(
            summary, Due(due, at: endpoint.time), users: refused.map(\.cohort).title,
            isOneRelease: refused.byRelease.count == 1, fix)
        return open.map { doubt($0, isChainUnjudged: true) }
            + refused.map {
                finding(
                    .renewalWillRekey, accepted.contains($0.cohort) ? .info : isUrgent ? .critical : .warning, $0,
                    fact)
            }
    }

    /// The cohorts that refuse the coming key, and those for which that cannot be told.
    private static func verdicts(on key: LeafKey, of lineage: Lineage, at endpoint: JudgedEndpoint) -> (
        refused: [Verdict], open: [Verdict]
    ) {
        let bases = endpoint.knownChains(of: lineage)
        guard let base = bases.first(where: { !$0.paths.isEmpty }) else {
            let known = if case .key(let next) = key { next } else { key == .same ? lineage.leaf?.key : nil }
            guard known != nil || key == .fresh else { return ([], []) }
            let issuers = lineage.certificates.dropFirst() + lineage.authorities.compactMap(\.leaf)
            let guesses = endpoint.pinningReleases.map {
                endpoint.verdict(of: $0, byPinsOn: known, under: Set(issuers.map(\.pin)))
            }
            return (guesses.filter(\.isLockout), guesses.filter { $0.result.reason == .pathDependent })
        }
        let retyped = lineage.freshKind.flatMap {
            key == .fresh ? LeafKey.key(PublicKey(kind: $0, madeUpFrom: base.leaf.pin)) : nil
        }
        let table = endpoint.verdicts(on: HypotheticalChain(base, leaf: retyped ?? key))
        let apps = endpoint.concernedApps
        let pinning = Set(endpoint.pinningCohorts)
        // A device that cannot negotiate the type of key in use has its own finding, unless the renewal changes the
        // type.
        let changesType = if case .key(let next) = retyped ?? key { next.kind != base.leaf.key.kind } else { false }
        let coming = table.filter {
            $0.result.stage == .device ? changesType && apps.contains($0.release.app) : pinning.contains($0.cohort)
        }
        // A cohort that no key could satisfy is refused for its CA pins, which is another finding.
        let refused = coming.filter { verdict in
            verdict.refusesKey
                && (verdict.result.reason == .unsupportedKey
                    || endpoint.pins(of: verdict.cohort).contains { $0.level != .ca })
        }
        let isSameKey = key == .same || key == .key(base.leaf.key)
        return (refused, isSameKey ? [] : coming.filter { $0.outcome == .unknown })
    }
}

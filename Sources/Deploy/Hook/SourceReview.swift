import Checks
import FoundationEssentials
import Loading
import Model
import PKI
import Renewals
import Support
import Surveying
import Verdicts

/// Chooses, among the pairs that a lineage has had, the one to compare a renewal with and the one to put back.
struct SourceReview {
    enum Way {
        case putBack(StoredPair, Refusal)
        /// The certificate in use ends then, and the pinned users are lost either way.
        case goAhead(Date)
        case none
    }

    /// What is known of why a renewal is refused.
    struct Refusal {
        /// It would have passed with the key of the pair that is put back.
        let isKeyAlone: Bool
        /// Clients that pin nothing would take it.
        let isTrusted: Bool
    }

    private let source: SourceGuard
    private let renewed: StoredPair
    private let catalog: ReleaseCatalog
    private let time: Date
    /// Whole and never held back, the last first.
    private let pairs: [StoredPair]
    private let unnamed: [Endpoint]
    private let searcher: KeySearcher
    private let builder: ChainBuilder
    /// Nil in a rehearsal.
    private let lists: RevocationLists?

    /// `installed` are the pairs in the lineage's install folders, and `unnamed` the endpoints that it serves without
    /// naming them.
    init(
        of renewed: StoredPair, in source: SourceGuard, installed: [StoredPair], unnamed: [Endpoint],
        catalog: ReleaseCatalog,
        searcher: KeySearcher, builder: ChainBuilder, lists: RevocationLists?, at time: Date
    ) {
        self.source = source
        self.renewed = renewed
        self.unnamed = unnamed
        self.catalog = catalog
        self.searcher = searcher
        self.builder = builder
        self.lists = lists
        self.time = time
        pairs = (source.actions.pairs() + (source.actions.hasArchive ? [] : installed)).filter {
            $0.isWhole && $0.status != .held
        }
    }

    private var earlier: [StoredPair] { pairs.filter { !$0.isSame(as: renewed) } }

    /// The chain that is taken to be in use. The client's `previous` one may have got past the hook, and then its faults
    /// must excuse nothing while there is a better one.
    func chainInUse(previous: [Certificate]?) -> Chain? {
        let accepted = pairs.first { $0.status == .accepted }
        let isAgain = accepted?.isSame(as: renewed) == true
        let restored = source.hold?.refused == Hold.Leaf(renewed.leaf) ? source.hold?.restored : nil
        let last =
            earlier.first { Hold.Leaf($0.leaf) == restored } ?? earlier.first { $0.leaf == previous?.first }
            ?? earlier.first
        guard !isAgain, let last else { return (isAgain ? renewed.certificates : previous).flatMap(build) }
        guard let chain = build(last.certificates) else { return nil }
        let trusted = accepted.flatMap { build($0.certificates) }
        // A revoked chain still shows which key the users have been taking.
        guard case .hold(let faults) = decide(chain, trusted),
            faults.contains(where: { $0.code == .lockout && !$0.isLockoutByDevices })
                || catalog.revocation(of: chain.leaf) == nil
        else { return chain }
        return best(among: earlier, inPlaceOf: trusted).flatMap { build($0.certificates) } ?? chain
    }

    /// What to do with the renewal, which is refused in the place of `inUse`. A rehearsal has no deadline.
    func way(from inUse: Chain?, hasDeadline: Bool) -> Way {
        let chain = build(renewed.certificates)
        let isTrusted = chain.flatMap { catalog.path(of: $0, at: time) } != nil
        func isLate(keeping leaf: Certificate, fixesItself: Bool) -> Bool {
            let stored = source.hold.flatMap { $0.refused == Hold.Leaf(renewed.leaf) ? $0.deadline : nil }
            let deadline = stored ?? Hold.deadline(keeping: leaf, fixesItself: fixesItself, isTrusted: isTrusted)
            return hasDeadline && isUsable(renewed) && time >= deadline
                && Hold.isWorthIt(Hold.Leaf(renewed.leaf), after: Hold.Leaf(leaf), from: deadline)
        }
        guard
            let pair = best(among: earlier, inPlaceOf: inUse) ?? best(among: source.pairsOfSiblings(), inPlaceOf: inUse)
        else {
            return inUse.flatMap { isLate(keeping: $0.leaf, fixesItself: false) ? .goAhead($0.leaf.notAfter) : nil }
                ?? .none
        }
        let rekeyed = chain.map { HypotheticalChain($0, leaf: .key(pair.leaf.key)).chain(at: time) }
        let isKeyAlone = rekeyed.map { decide($0, inUse).isSafe } == true
        let mends = isKeyAlone && source.count(refusing: renewed.leaf, for: pair.leaf) <= Hold.mostQuickRetries
        return isLate(keeping: pair.leaf, fixesItself: mends)
            ? .goAhead(pair.leaf.notAfter) : .putBack(pair, Refusal(isKeyAlone: isKeyAlone, isTrusted: isTrusted))
    }

    /// The newest that would pass the gate now, and that its CA has not revoked.
    private func best(among pairs: [StoredPair], inPlaceOf inUse: Chain?) -> StoredPair? {
        let passing = pairs.filter(isUsable).sorted { $0.leaf.notBefore > $1.leaf.notBefore }.compactMap { pair in
            build(pair.certificates).flatMap { decide($0, inUse).isSafe ? (pair: pair, chain: $0) : nil }
        }
        let answers = lists?.look(up: passing.map(\.chain))
        return passing.first { answers?.allows($0.chain.leaf) != false }?.pair
    }

    private func build(_ certificates: [Certificate]) -> Chain? { try? builder.chain(from: certificates.map(\.der)) }

    private func decide(_ chain: Chain, _ replaced: Chain?) -> Decision {
        let endpoints = catalog.endpoints(serving: chain.leaf, beside: unnamed)
        return searcher.searched(Candidate(chain, for: endpoints, replacing: replaced)).decision(for: catalog, at: time)
    }

    private func isUsable(_ pair: StoredPair) -> Bool {
        pair.isWhole && pair.leaf.isCurrent(at: time) && !catalog.hasLeaked(pair.leaf.pin)
    }
}

extension Candidate {
    /// As the hook decides.
    func decision(for catalog: ReleaseCatalog, at time: Date) -> Decision {
        review(.renewal([self]), catalog: catalog, at: time).decision
    }
}

import FoundationEssentials
import Model
import Support
import Verdicts

/// All that the ACME client, the provider and the CA may bring in place of one chain.
package struct NextChains {
    private let base: Chain
    private let endpoint: JudgedEndpoint
    private let plan: RenewalPlan
    private let key: LeafKey
    private let due: Date

    /// `key` stands for the one that the renewal brings.
    package init(after base: Chain, at endpoint: JudgedEndpoint, key: LeafKey? = nil) {
        self.base = base
        self.endpoint = endpoint
        plan = RenewalPlan(of: base, at: endpoint)
        self.key = key ?? plan.nextKey ?? .same
        due = max(plan.expectedTimeline.due, endpoint.time)
    }

    package var all: [NextChain] { (ordered ?? ofOwnAuthority) + fallbacks + ofProvider + afterRootsLeave }

    /// The id of the routes of the CA in use.
    private var authorityID: String? { base.issuer.flatMap { KnownAuthority.of($0.pin)?.issuingID } }

    private var leafKey: PublicKey {
        switch key {
        case .same: base.leaf.key
        case .key(let other): other
        case .fresh: PublicKey(kind: plan.lineage?.freshKind ?? base.leaf.key.kind, madeUpFrom: base.leaf.pin)
        }
    }

    /// The routes of one CA for the coming key. A client that has been getting a shorter chain goes on asking for it.
    private func routes(of id: String?, at time: Date) -> [IssuingRoute] {
        let top = base.served.last { !$0.isSelfSigned }.flatMap { base.signers[$0]?.first }
        let preferred = plan.lineage?.ordering.preferredChain
        return IssuingRoute.inUse(by: id, at: time).filter { $0.takes(leafKey.kind) }.map { route in
            route.cut { root, _ in preferred.map { $0 == root.name } ?? (root.pin == top?.pin) }
        }
    }

    private func chains(on routes: [IssuingRoute], _ cause: NextChain.Cause, due: Date?) -> [NextChain] {
        routes.flatMap { $0.nextChains(for: leafKey, cause, due: due, at: endpoint) }
    }

    package var ofOwnAuthority: [NextChain] {
        let known = routes(of: authorityID, at: due)
        if let lineage = plan.lineage, let name = lineage.ordering.preferredChain,
            known.contains(where: { $0.above.last?.name == name }),
            IssuingRoute.inUse(by: authorityID, at: due).contains(where: {
                $0.above.dropLast().contains { $0.name == name }
            })
        {
            return chains(on: known, .preferredChain(client: lineage.client, root: name), due: due)
        }
        guard known.isEmpty else { return chains(on: known, .renewal, due: due) }
        // Any public CA changes its intermediates.
        let issuer = plan.replaceableIssuer
        let chain = HypotheticalChain(base, leaf: key, exchanging: issuer.map { [$0: nil] } ?? [:])
        let root = base.lowestRoot
        return [
            NextChain(
                cause: .renewal, due: due, authority: root.map { KnownAuthority.of($0.pin)?.owner ?? $0.name },
                root: root, chain: chain)
        ]
    }

    private func underUnknownAuthority(_ cause: NextChain.Cause, due: Date?) -> NextChain {
        let pins = base.signers.keys.map(\.pin).filter { $0 != base.leaf.pin }
        let chain = HypotheticalChain(base, leaf: key, without: pins)
        return NextChain(cause: cause, due: due, authority: nil, root: nil, chain: chain)
    }

    private func chains(from directory: ACMEDirectory, _ cause: NextChain.Cause) -> [NextChain] {
        let known = routes(of: directory.authorityID, at: due)
        return known.isEmpty ? [underUnknownAuthority(cause, due: due)] : chains(on: known, cause, due: due)
    }

    /// Nil unless the client's settings name another CA than the one in use.
    private var ordered: [NextChain]? {
        guard let lineage = plan.lineage,
            let url = lineage.ordering.otherDirectory ?? lineage.directory ?? lineage.ordering.onlyDirectory
        else { return nil }
        let directory = ACMEDirectory(url)
        let isChanged = lineage.ordering.otherDirectory != nil
        if directory.isStaging {
            guard isChanged || base.isPublic || base.hasMozillaRoot else { return nil }
            return [
                NextChain(
                    cause: .staging(client: lineage.client, host: directory.host), due: due, authority: nil, root: nil,
                    chain: nil)
            ]
        }
        let isOther = if let named = directory.authorityID, let authorityID { named != authorityID } else { isChanged }
        return isOther ? chains(from: directory, .otherDirectory(client: lineage.client, host: directory.host)) : nil
    }

    private var fallbacks: [NextChain] {
        guard let lineage = plan.lineage, plan.authority != .private else { return [] }
        return lineage.ordering.fallbacks.map(ACMEDirectory.init).filter {
            $0.authorityID == nil || $0.authorityID != authorityID
        }
        .flatMap { chains(from: $0, .fallback(client: lineage.client)) }
    }

    /// A chain from outside the provider's CAs stays with its own, unless the config names the one CA to come.
    private var ofProvider: [NextChain] {
        guard let provider = plan.provider, !provider.hasOwnKey, endpoint.settings.authority != .private,
            case let practice = provider.practice, practice.switches
        else { return [] }
        guard !practice.authorities.isEmpty else {
            return [underUnknownAuthority(.anyAuthority(provider: provider.name), due: due)]
        }
        let isAmongThem = (practice.authorities + practice.standby).contains { $0 == authorityID }
        guard isAmongThem || practice.authorities == [provider.product] else { return [] }
        let own = ofOwnAuthority.compactMap(\.root?.pin)
        return provider.nextChains(due: due, at: endpoint).filter { next in !own.contains { $0 == next.root?.pin } }
    }

    /// For each root of the chain whose trust ends, what the CA serves from then on.
    var afterRootsLeave: [NextChain] {
        let roots = base.signers.keys.map(\.pin).distinct.compactMap(KnownAuthority.of).sorted { $0.name < $1.name }
        return roots.flatMap { root -> [NextChain] in
            guard let day = end(of: root), day <= endpoint.time + Timeline.horizon else { return [] }
            let (cause, from) = (NextChain.Cause.rootLeaves(root.pin), day < endpoint.time ? due : day)
            let later = routes(of: authorityID, at: from).filter { $0.root.pin != root.pin }.map {
                $0.cut { $1.pin == root.pin }
            }
            guard later.isEmpty else { return chains(on: later, cause, due: from) }
            let lowest = base.lowestRoot.flatMap { $0.pin == root.pin ? nil : $0 }
            return [
                NextChain(
                    cause: cause, due: from, authority: root.owner, root: lowest,
                    chain: HypotheticalChain(base, leaf: key, exchanging: [root.pin: nil]))
            ]
        }
    }

    /// A CA that has gone on serving a root after its end of trust does so for as long as its cross-certificate lasts.
    private func end(of root: KnownAuthority) -> Date? {
        guard let end = root.trustEnd?.day.start, end <= base.leaf.notBefore else { return root.trustEnd?.day.start }
        return base.served.first {
            KnownAuthority.of($0.pin)?.isRoot == true && $0.pin != root.pin && base.signers[$0]?.first?.pin == root.pin
        }?.notAfter.day.start
    }
}

extension Provider {
    /// Those of each of its CAs, for either type of key.
    func nextChains(due: Date?, at endpoint: JudgedEndpoint) -> [NextChain] {
        if practice.authorities.isEmpty, practice.switches, let route = IssuingRoute.all.first {
            let leaf = Certificate(
                madeUpFor: endpoint.host, key: PublicKey(kind: .ec(curve: "P-256"), madeUpFrom: route.root.pin),
                at: endpoint.time)
            let chain = HypotheticalChain(
                route.chain(for: leaf, issuer: route.issuers[0], trusted: []),
                without: route.issuers + route.above.map(\.pin))
            return [NextChain(cause: .anyAuthority(provider: name), due: due, authority: nil, root: nil, chain: chain)]
        }
        let ordered = practice.authorities.map { ($0, NextChain.Cause.provider(name), due) }
        return (ordered + practice.standby.map { ($0, .standby(provider: name), nil) }).flatMap { id, cause, due in
            IssuingRoute.inUse(by: id, at: due ?? endpoint.time).flatMap { route -> [NextChain] in
                guard
                    let kind = [.ec(curve: "P-256"), .ec(curve: "P-384"), PublicKey.Kind.rsa(bits: 2048)].first(
                        where: route.takes)
                else { return [] }
                return route.nextChains(
                    for: PublicKey(kind: kind, madeUpFrom: route.root.pin), cause, due: due, at: endpoint)
            }
        }
    }
}

extension IssuingRoute {
    /// One CA's routes at `time`, less the cross-certificates that have expired by then.
    fileprivate static func inUse(by id: String?, at time: Date) -> [IssuingRoute] {
        guard let id else { return [] }
        return all.filter {
            $0.authorityID == id && $0.firstDay?.start ?? time <= time
                && $0.root.trustEnd?.day.start ?? .distantFuture > time
        }.map {
            $0.cut { root, signer in
                CrossCertificate.all.contains {
                    $0.root.pin == root.pin && $0.signer.pin == signer.pin && $0.lastDay.end <= time
                }
            }
        }
    }

    /// One chain stands for all the intermediates that nobody pins or trusts.
    fileprivate func nextChains(for key: PublicKey, _ cause: NextChain.Cause, due: Date?, at endpoint: JudgedEndpoint)
        -> [NextChain]
    {
        let leaf = Certificate(madeUpFor: endpoint.host, key: key, at: endpoint.time)
        let trusted = endpoint.catalog.allRoots.certificates
        let named = Set(endpoint.pinsInUse.map(\.pin) + trusted.map(\.pin))
        return (issuers.filter { !named.contains($0) }.prefix(1) + issuers.filter(named.contains)).map { issuer in
            NextChain(
                cause: cause, due: due, authority: authorityName, root: (root.pin, root.title),
                chain: HypotheticalChain(madeUp: chain(for: leaf, issuer: issuer, trusted: trusted)))
        }
    }
}

extension Chain {
    /// The first root on the way up. Nil if the chain leads to none.
    package var lowestRoot: (pin: Pin, name: String)? {
        let above = paths.min { $0.certificates.count < $1.certificates.count }?.certificates.dropFirst() ?? []
        let root = above.first { KnownAuthority.of($0.pin)?.isRoot ?? $0.isSelfSigned } ?? above.last
        return root.map { ($0.pin, KnownAuthority.of($0.pin)?.title ?? $0.label) }
    }
}

extension JudgedEndpoint {
    /// The chains that the next ones follow: those that are served, or else the newest in the ACME clients' files.
    package var presentChains: [Chain] {
        (chains.isEmpty ? files.lineages.compactMap(files.newestChain) : chains.map(\.chain)).filter {
            !$0.paths.isEmpty
        }
    }
}

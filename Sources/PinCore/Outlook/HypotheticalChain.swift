import FoundationEssentials

/// A chain that could come: the present one with some of its keys exchanged, and with dates that fit any time.
package struct HypotheticalChain: Sendable {
    package enum Leaf: Sendable {
        case same
        case key(PublicKey)
        /// One that nobody can have pinned.
        case fresh
    }

    private let base: Chain
    private let leaf: Leaf
    /// CA keys to exchange, each for another or, with nil, for one that nobody has pinned.
    private let exchanged: [Pin: Pin?]

    package init(_ base: Chain, leaf: Leaf = .same, exchanging exchanged: [Pin: Pin?] = [:]) {
        self.base = base
        self.leaf = leaf
        self.exchanged = exchanged
    }

    /// The same chain without the CA keys `pins`.
    init(_ base: Chain, without pins: some Sequence<Pin>) {
        self.init(base, exchanging: Dictionary(pins.map { ($0, nil) }) { first, _ in first })
    }

    /// One verdict for each release, in order.
    package func verdicts(fleet: Fleet, host: Host, at time: Date) -> [Verdict] {
        let (chain, anchors) = built(at: time)
        return fleet.verdicts { release in
            // A device that trusts an exchanged root is taken to trust its successor.
            let successors = anchors.filter { release.roots.trusts($0.key, in: base) }.map(\.value)
            return release.trusting(successors).verdict(host: host, chain: chain, at: time)
        }
    }

    private func built(at time: Date) -> (chain: Chain, anchors: [Certificate: Certificate]) {
        var copies: [Certificate: Certificate] = [:]
        for certificate in Set(base.served + base.signers.keys) {
            copies[certificate] = successor(of: certificate, at: time)
        }
        func copy(_ all: some Sequence<Certificate>) -> [Certificate] { all.map { copies[$0] ?? $0 } }
        let chain = Chain(
            served: copy(base.served),
            signers: Dictionary(zip(copy(base.signers.keys), base.signers.values.map(copy))) { first, _ in first },
            systemRoots: Set(copy(base.systemRoots)),
            paths: base.paths.map { Path(copy($0.certificates), defect: $0.defect) },
            isExhaustive: base.isExhaustive)
        return (chain, copies.filter { $0.key != $0.value && $0.key != base.leaf })
    }

    private func successor(of certificate: Certificate, at time: Date) -> Certificate {
        var key = certificate.key
        if certificate == base.leaf {
            if case .key(let other) = leaf { key = other }
            if case .fresh = leaf { key = PublicKey(kind: key.kind, madeUpFrom: key.pin) }
        } else if let other = exchanged[key.pin] {
            key =
                other.map { PublicKey(kind: key.kind, pin: $0, sha1Pin: $0) }
                ?? PublicKey(kind: key.kind, madeUpFrom: key.pin)
        }
        return Certificate(
            der: [],
            fingerprint: key == certificate.key && certificate != base.leaf
                ? certificate.fingerprint : Pin(madeUpFrom: certificate.fingerprint),
            names: certificate.names, key: key, notBefore: time - .day, notAfter: time + .day,
            traits: certificate.traits)
    }
}

extension Pin {
    /// A value of a length that no hash has, so that it equals no real pin.
    init(madeUpFrom seed: Pin) { self.init(digest: seed.base64.utf8) }
}

extension PublicKey {
    init(kind: Kind, madeUpFrom seed: Pin) {
        self.init(kind: kind, pin: Pin(madeUpFrom: seed), sha1Pin: Pin(madeUpFrom: seed))
    }
}

extension Release {
    /// The release on a device that also trusts `more`.
    func trusting(_ more: [Certificate]) -> Release {
        guard !more.isEmpty else { return self }
        let wider = Roots(
            includesSystem: roots.includesSystem, certificates: roots.certificates.union(more), label: roots.label)
        return Release(audience: audience, sources: sources, roots: wider)
    }
}

import FoundationEssentials
import Model
import Support

/// A chain that could come: the present one with some of its keys exchanged, and with dates that fit any time.
package struct HypotheticalChain: Sendable {
    let base: Chain
    private let leaf: LeafKey
    /// CA keys to exchange, each for another or, with nil, for one that nobody has pinned.
    private let exchanged: [Pin: Pin?]
    /// The base was never seen, so nobody's files were searched for its roots.
    private var isMadeUp: Bool = false

    /// A chain from the table of CAs.
    package init(madeUp base: Chain) {
        self.init(base)
        isMadeUp = true
    }

    package init(_ base: Chain, leaf: LeafKey = .same, exchanging exchanged: [Pin: Pin?] = [:]) {
        self.base = base
        self.leaf = leaf
        self.exchanged = exchanged
    }

    /// The same chain without the CA keys `pins`.
    package init(_ base: Chain, leaf: LeafKey = .same, without pins: some Sequence<Pin>) {
        self.init(base, leaf: leaf, exchanging: Dictionary(pins.map { ($0, nil) }) { first, _ in first })
    }

    /// The chain itself. It is valid under the present roots only while no CA key is exchanged.
    package func chain(at time: Date) -> Chain { built(at: time).chain }

    /// `server` is what is known beside the base chain.
    func offer(to host: Host, from server: ServerTraits, at time: Date) -> Offer {
        let (chain, anchors) = built(at: time)
        var traits = server
        traits.otherKeys.removeAll { $0.family == chain.leaf.key.kind.family }
        if chain.leaf.key.kind != base.leaf.key.kind { traits.limits.subtract(.refusesSomeHello) }
        (traits.staple, traits.isRevoked) = (nil, false)
        // A general store that has an exchanged root is taken to have its successor.
        return Offer(host: host, chain: chain, time: time, server: traits) { [base, isMadeUp] roots in
            anchors.filter { !roots.areChosen && roots.trusts($0.key, in: base) }.map(\.value)
                + (isMadeUp && roots.stores.isEmpty && !roots.isReleasesOwn ? chain.systemRoots : [])
        }
    }

    private func built(at time: Date) -> (chain: Chain, anchors: [Certificate: Certificate]) {
        var copies: [Certificate: Certificate] = [:]
        for certificate in Set(base.served + base.signers.keys) {
            copies[certificate] = successor(of: certificate, at: time)
        }
        return (base.replacing(copies), copies.filter { $0.key != $0.value && $0.key != base.leaf })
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
        let isSame = key == certificate.key && certificate != base.leaf
        return Certificate(
            der: [], fingerprint: isSame ? certificate.fingerprint : Pin(madeUpFrom: certificate.fingerprint),
            sha1Fingerprint: isSame ? certificate.sha1Fingerprint : nil,
            names: certificate.names, key: key, notBefore: time - .day, notAfter: time + .day,
            traits: certificate.traits, timestampCount: certificate.timestampCount)
    }
}

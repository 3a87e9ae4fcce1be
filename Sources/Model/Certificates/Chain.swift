import Support

/// One signature-checked way up from a leaf to a certificate that somebody trusts.
package struct Path: Hashable, Sendable {
    /// Leaf first, never empty.
    package let certificates: [Certificate]
    /// Why it is no valid path at any time, such as a broken name constraint.
    package let defect: String?

    package init(_ certificates: [Certificate], defect: String? = nil) {
        self.certificates = certificates
        self.defect = defect
    }

    package var leaf: Certificate { certificates[0] }
    package var anchor: Certificate { certificates[certificates.count - 1] }
}

/// Served certificates, and all that follows from their signatures. Nothing here depends on the time or the host.
package final class Chain: Sendable {
    /// In served order, leaf first, never empty.
    package let served: [Certificate]
    /// For each certificate reachable from the leaf, the others that signed it: served ones first, in served order.
    package let signers: [Certificate: [Certificate]]
    /// The reachable certificates that this machine's store trusts.
    package let systemRoots: Set<Certificate>
    package let paths: [Path]
    /// The paths by Android's rules. Nil for an ordinary chain, where they are the same.
    package let androidPaths: [Path]?
    /// False if the search for paths stopped at its bound, so that `paths` may lack some.
    package let isExhaustive: Bool
    /// One of `systemRoots` is in Mozilla's store too, so it is a public CA's.
    package let hasMozillaRoot: Bool
    /// The reachable certificates that phones trust. Empty if no phone is judged.
    package let deviceRoots: [Certificate: DeviceRoot]
    /// Phones' roots that are named as an issuer, and whose key is not at hand to check the signature.
    package let uncheckedRoots: [DeviceRoot]

    package init(
        served: [Certificate], signers: [Certificate: [Certificate]], systemRoots: Set<Certificate>, paths: [Path],
        androidPaths: [Path]? = nil, isExhaustive: Bool, hasMozillaRoot: Bool = false,
        deviceRoots: [Certificate: DeviceRoot] = [:], uncheckedRoots: [DeviceRoot] = []
    ) {
        self.deviceRoots = deviceRoots
        self.uncheckedRoots = uncheckedRoots
        self.hasMozillaRoot = hasMozillaRoot
        self.served = served
        self.signers = signers
        self.systemRoots = systemRoots
        self.paths = paths
        self.androidPaths = androidPaths
        self.isExhaustive = isExhaustive
    }

    package var leaf: Certificate { served[0] }
    /// Equal for chains that are served alike.
    package var identity: String { Chain.identity(of: served.map(\.fingerprint)) }
    package static func identity(of fingerprints: [Pin]) -> String { fingerprint(of: fingerprints.map(\.base64)) }
    /// Every one that is served or on some path.
    package var certificates: [Certificate] {
        var all = served
        for certificate in Array(signers.keys) + (paths + (androidPaths ?? [])).flatMap(\.certificates)
        where !all.contains(certificate) { all.append(certificate) }
        return all
    }

    package var issuer: Certificate? { signers[leaf]?.first }

    /// The roots that somebody trusts, and that the served certificates lead to. The nearest comes first.
    package var reachedRoots: [Certificate] {
        paths.filter { $0.anchor.isSelfSigned && $0.certificates.dropLast().allSatisfy(served.contains) }
            .sorted { $0.certificates.count < $1.certificates.count }.map(\.anchor).distinct
    }

    /// It leads to a root that some phone has, or to a well-known CA.
    package var isPublic: Bool {
        !deviceRoots.isEmpty || !uncheckedRoots.isEmpty || signers.keys.contains { KnownAuthority.of($0.pin) != nil }
    }

    /// The served certificates above which the server offers nothing, other than self-signed ones.
    package var looseEnds: [Certificate] {
        served.filter { !$0.isSelfSigned && signers[$0]?.contains(where: served.contains) == false }
    }
}

extension Chain {
    /// The chain with some of its certificates exchanged, and their signatures taken to hold.
    package func replacing(_ successors: [Certificate: Certificate]) -> Chain {
        func replaced(_ all: some Sequence<Certificate>) -> [Certificate] { all.map { successors[$0] ?? $0 } }
        return Chain(
            served: replaced(served),
            signers: Dictionary(zip(replaced(signers.keys), signers.values.map(replaced))) { first, _ in first },
            systemRoots: Set(replaced(systemRoots)),
            paths: paths.map { Path(replaced($0.certificates), defect: $0.defect) },
            androidPaths: androidPaths?.map { Path(replaced($0.certificates), defect: $0.defect) },
            isExhaustive: isExhaustive, hasMozillaRoot: hasMozillaRoot,
            deviceRoots: Dictionary(zip(replaced(deviceRoots.keys), deviceRoots.values)) { first, _ in first },
            uncheckedRoots: uncheckedRoots)
    }
}

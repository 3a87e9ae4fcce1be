import Model

extension Path {
    /// The paths that take a trusted signer wherever there is one and climb on through anchors only,
    /// in the order of a depth-first search.
    static func trustedFirst(_ paths: [Path], in chain: Chain, roots: Roots) -> [[Certificate]] {
        func trusts(_ certificate: Certificate) -> Bool { roots.trusts(certificate, in: chain) }
        func searchRank(_ certificate: Certificate) -> Int {
            if trusts(certificate) { return certificate.isSelfSigned ? -2 : -1 }
            return chain.served.firstIndex(of: certificate) ?? chain.served.count
        }
        let all = paths.map(\.certificates).filter { $0.drop { !trusts($0) }.allSatisfy(trusts) }
        let kept = all.filter { path in
            !all.contains { other in
                let shared = zip(path, other).prefix { $0 == $1 }.count
                return shared < other.count && trusts(other[shared]) && (shared == path.count || !trusts(path[shared]))
            }
        }
        return kept.sorted { $0.map(searchRank).lexicographicallyPrecedes($1.map(searchRank)) }
    }
}

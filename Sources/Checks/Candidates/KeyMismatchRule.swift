import Model
import Support

/// The private key beside a candidate is not the leaf's, so no server could use the pair.
enum KeyMismatchRule: CandidateRule {
    static func findings(for judged: JudgedCandidate) -> [Finding] {
        [judged.candidate.key.flatMap { finding(leaf: judged.candidate.chain.leaf, key: $0, repair: .deployOwnKey) }]
            .compactMap(\.self)
    }

    static func finding(leaf: Certificate, key: KeyFile, endpoint: HostPort? = nil, repair: PairRepair) -> Finding? {
        guard key.key != leaf.key else { return nil }
        return Finding(
            .keyMismatch, endpoint: endpoint, place: Place(key.path), subject: leaf.pin.base64,
            .candidate(.keyMismatch(key, leaf: leaf, repair)))
    }
}

import Model
import Support

/// The private key beside a candidate is not the leaf's, so no server could use the pair.
enum KeyMismatchRule: CandidateRule {
    static let questions: Questions = .validity

    static func findings(for judged: JudgedCandidate) -> [Finding] {
        let fix = "Deploy the key that the certificate was issued for."
        return judged.candidate.key.flatMap { finding(leaf: judged.candidate.chain.leaf, key: $0, fix: fix) }.map {
            [$0]
        } ?? []
    }

    static func finding(leaf: Certificate, key: KeyFile, endpoint: HostPort? = nil, fix: String) -> Finding? {
        guard key.key.pin != leaf.pin else { return nil }
        return Finding(
            .keyMismatch, endpoint: endpoint, place: Place(key.path), subject: leaf.pin.base64,
            "The key in \(key.path) does not belong to the certificate for \(leaf.label).",
            detail: "The key's pin is \(key.key.pin), and the certificate's is \(leaf.pin).", fix: fix)
    }
}

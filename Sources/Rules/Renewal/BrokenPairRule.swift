import Model
import Verdicts

/// A key on disk is not that of the certificate beside it, so a server that reads them could not restart.
enum BrokenPairRule: EndpointRule {
    static let questions: Questions = .renewalRecord

    static func findings(for endpoint: JudgedEndpoint) -> [Finding] {
        var pairs = RenewalPlan.lineages(of: endpoint).map { (leaf: $0.leafInUse ?? $0.leaf, key: $0.key) }
        if let installed = endpoint.files.installed { pairs.append((installed.chain.leaf, installed.key)) }
        return pairs.compactMap { leaf, key in
            guard let leaf, let key else { return nil }
            return KeyMismatchRule.finding(
                leaf: leaf, key: key, endpoint: endpoint.name,
                fix:
                    "Put back the key that the certificate was issued for, or renew now for this key if the releases pin it. Do not reload the server before."
            )
        }
    }
}

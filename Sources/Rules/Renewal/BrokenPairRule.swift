import Model
import Verdicts

/// A key on disk is not that of the certificate beside it, so a server that reads them could not restart.
enum BrokenPairRule: EndpointRule {
    static let questions: Questions = .renewalRecord

    static func findings(for endpoint: JudgedEndpoint) -> [Finding] {
        var pairs = RenewalPlan.lineages(of: endpoint).map { (leaf: $0.leafInUse ?? $0.leaf, key: $0.key) }
        pairs += endpoint.files.installed.map { ($0.chain.leaf, $0.key) }
        return pairs.compactMap { leaf, key in
            guard let leaf, let key else { return nil }
            return KeyMismatchRule.finding(
                leaf: leaf, key: key, endpoint: endpoint.name,
                fix:
                    "Do not reload the server. Run `\(endpoint.command("rollback"))`, which puts a whole pair back."
            )
        }
    }
}

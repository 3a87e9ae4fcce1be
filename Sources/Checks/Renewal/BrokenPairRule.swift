import Model
import Verdicts

/// A key on disk is not that of the certificate beside it, so a server that reads them could not restart.
enum BrokenPairRule: EndpointRule {
    static let questions: Questions = .renewalRecord

    static func findings(for endpoint: JudgedEndpoint) -> [Finding] {
        var rollback: String {
            "Do not reload the server. Run `\(endpoint.command("rollback"))`, which puts a whole pair back."
        }
        var pairs = RenewalPlan.lineages(of: endpoint).map { lineage in
            (
                leaf: lineage.leafInUse ?? lineage.leaf, key: lineage.key,
                fix: lineage.secret.map { "Put the certificate's own key back in \($0)." }
            )
        }
        pairs += endpoint.files.installed.map { ($0.chain.leaf, $0.key, nil) }
        return pairs.compactMap { leaf, key, fix in
            guard let leaf, let key else { return nil }
            return KeyMismatchRule.finding(leaf: leaf, key: key, endpoint: endpoint.name, fix: fix ?? rollback)
        }
    }
}

import Model
import Verdicts

/// A key on disk is not that of the certificate beside it, so a server that reads them could not restart.
enum BrokenPairRule: EndpointRule {
    static func findings(for endpoint: JudgedEndpoint) -> [Finding] {
        var pairs = RenewalPlan.lineages(of: endpoint).map { lineage in
            (
                leaf: lineage.leafInUse ?? lineage.leaf, key: lineage.key,
                secret: lineage.secret
            )
        }
        pairs += endpoint.files.installed.map { ($0.chain.leaf, $0.key, nil) }
        return pairs.compactMap { leaf, key, secret in
            guard let leaf, let key else { return nil }
            return KeyMismatchRule.finding(
                leaf: leaf, key: key, endpoint: endpoint.name,
                repair: secret.map(PairRepair.restoreSecret) ?? .rollback(command: endpoint.command("rollback")))
        }
    }
}

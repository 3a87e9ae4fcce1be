import Model
import Verdicts

/// The pins rest on a key that a provider replaces without notice.
enum ManagedKeyRule: EndpointRule {
    static func findings(for endpoint: JudgedEndpoint) -> [Finding] {
        endpoint.chains.flatMap { served -> [Finding] in
            guard let manager = endpoint.settings.managedBy ?? served.leaf.keyManager else { return [] }
            let withNewKey = endpoint.verdicts(on: HypotheticalChain(served.chain, leaf: .fresh))
            return withNewKey.filter { $0.isLockout && served.verdicts[$0.cohort]?.outcome == .connects }.map {
                verdict in
                Finding(
                    .managedKey, severity: verdict.cohort.release.adviceSeverity, endpoint: endpoint.name,
                    release: verdict.release, place: verdict.result.place,
                    .pins(.managedKey(provider: manager)))
            }
        }
    }
}

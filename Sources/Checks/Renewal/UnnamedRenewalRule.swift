import Model
import Support
import Verdicts

/// A new key would lock users out, and the config does not say how the certificate is renewed.
enum UnnamedRenewalRule: EndpointRule {
    static func findings(for endpoint: JudgedEndpoint) -> [Finding] {
        guard !endpoint.settings.isRenewedByHand, !endpoint.files.isRenewedElsewhere else { return [] }
        let exposed = endpoint.rootedChains.filter { RenewalPlan(of: $0.chain, at: endpoint).isUnnamed }.flatMap {
            served in
            endpoint.losses(on: HypotheticalChain(served.chain, leaf: .fresh)).filter {
                served.verdicts[$0]?.isLockout != true
            }
        }
        return exposed.distinct.map { cohort in
            Finding(
                .renewalUnknown, endpoint: endpoint.name, release: cohort.info, cause: "unnamed",
                .renewal(.unnamed)
            )
            .reporting(Gap(.nextKeyUnknown, endpoint: endpoint.name, release: cohort.info))
        }
    }
}

extension RenewalPlan {
    fileprivate var isUnnamed: Bool { lineage == nil && keyManager == nil }
}

import Model
import Support
import Verdicts

/// The pins rest on a key that a provider replaces without notice.
enum ManagedKeyRule: EndpointRule {
    static func findings(for endpoint: JudgedEndpoint) -> [Finding] {
        func finding(_ cohort: Cohort, at place: Place?, by provider: Provider) -> Finding {
            Finding(
                .managedKey, severity: cohort.release.adviceSeverity, endpoint: endpoint.name, release: cohort.info,
                place: place,
                .pins(.managedKey(provider: provider.name, command: endpoint.recommendation)))
        }
        if let provider = endpoint.providerOfUnseenChain {
            // With no chain, a pin that is no known CA's may be a private CA's, unless the provider has only public ones.
            return endpoint.pinningReleases.compactMap { cohort in
                let pins = endpoint.pins(of: cohort)
                let areLeaves = pins.allSatisfy {
                    $0.level == .leaf
                        || $0.level == .any && provider.practice.switches && provider.kind != nil
                            && endpoint.catalog.authorityName(of: $0.pin) == nil
                }
                return areLeaves && cohort.info.status != .retired
                    ? pins.first.map { finding(cohort, at: $0.place, by: provider) } : nil
            }
        }
        return endpoint.chains.flatMap { served -> [Finding] in
            let plan = RenewalPlan(of: served.chain, at: endpoint)
            guard let provider = plan.provider else { return plan.lineage == nil ? suggestion(at: endpoint) : [] }
            guard !provider.hasOwnKey else { return [] }
            let withNewKey = endpoint.verdicts(on: HypotheticalChain(served.chain, leaf: .fresh))
            return withNewKey.filter { $0.isLockout && served.verdicts[$0.cohort]?.outcome == .connects }.map {
                finding($0.cohort, at: $0.result.place, by: provider)
            }
        }
    }

    /// DNS shows only who serves a host, and not who holds its key.
    private static func suggestion(at endpoint: JudgedEndpoint) -> [Finding] {
        guard let kind = endpoint.evidence.likelyProvider, !endpoint.settings.isRenewedByHand,
            !endpoint.pinsInUse.isEmpty
        else { return [] }
        return [
            Finding(
                .managedKey, severity: .info, endpoint: endpoint.name, subject: "dns",
                .outlook(.likelyProvider(kind.rawValue)))
        ]
    }
}

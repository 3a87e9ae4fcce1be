import FoundationEssentials
import Model
import Support
import Verdicts

/// A new key would lock users out, and the config does not say how the certificate is renewed.
enum UnnamedRenewalRule: EndpointRule {
    static func findings(for endpoint: JudgedEndpoint) -> [Finding] {
        endpoint.rootedChains.flatMap { findings(for: $0, at: endpoint) }.map {
            $0.reporting(Gap(.nextKeyUnknown, endpoint: endpoint.name, release: $0.release))
        }
    }

    fileprivate static func findings(for served: ServedChain, at endpoint: JudgedEndpoint) -> [Finding] {
        guard !endpoint.settings.isRenewedByHand, !endpoint.files.isRenewedElsewhere,
            case let plan = RenewalPlan(of: served.chain, at: endpoint), plan.lineage == nil, plan.provider == nil
        else { return [] }
        let losses = endpoint.losses(on: HypotheticalChain(served.chain, leaf: .fresh))
        let exposed = losses.filter { served.verdicts[$0]?.isLockout != true }
        return exposed.isEmpty
            ? []
            : endpoint.catalog.group(of: exposed).releases.map {
                Finding(.renewalUnknown, endpoint: endpoint.name, release: $0, cause: "unnamed", .renewal(.unnamed))
            }
    }
}

/// The same for a host that is watched: a note, and a warning from a sixth of the lifetime before the usual day of renewal.
enum NearUnnamedRenewalRule: EndpointRule {
    static func findings(for endpoint: JudgedEndpoint) -> [Finding] {
        guard !endpoint.evidence.hasKeptKey, endpoint.settings.renewals.isEmpty,
            endpoint.settings.installTargets.isEmpty, !endpoint.catalog.releases.allSatisfy(\.isFromPinFlag)
        else { return [] }
        return endpoint.rootedChains.filter { $0.leaf.isCurrent(at: endpoint.time) }.compactMap { served -> Finding? in
            guard case let found = UnnamedRenewalRule.findings(for: served, at: endpoint), !found.isEmpty else {
                return nil
            }
            let due = RenewalPlan(of: served.chain, at: endpoint).timeline.due
            // Files that this user may not read may describe it.
            let isNear = endpoint.time >= due - served.leaf.lifetime / 6 && endpoint.files.gaps.isEmpty
            return Finding(
                .renewalUnknown, severity: isNear ? .warning : .info, endpoint: endpoint.name, subject: "unnamed",
                cause: "unnamed",
                .renewal(
                    .unnamedBy(Due(due, at: endpoint.time), users: ReleaseInfo.title(of: found.compactMap(\.release)))))
        }
    }
}

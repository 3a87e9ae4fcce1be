import FoundationEssentials
import Model
import Support
import Verdicts

/// Findings that both the hook and a later look at its folder make, with the same ids.
enum DeploymentFindings {
    /// The hook held `issued` back, and the client will not try again while the certificate in use runs out.
    static func blocked(
        _ endpoint: HostPort, issued: Certificate, deadline: Date?, reason: HookFact.Reason?, fix: HoldFix,
        at time: Date
    ) -> Finding {
        var finding = blocked(
            endpoint, subject: issued.fingerprint.base64, deadline: deadline, reason: reason, fix: fix, at: time)
        finding.since = issued.notBefore
        return finding
    }

    static func blocked(
        _ endpoint: HostPort, subject: String, deadline: Date?, reason: HookFact.Reason?, fix: HoldFix, at time: Date
    ) -> Finding {
        var finding = Finding(
            .renewalBlocked, endpoint: endpoint, subject: subject, cause: subject,
            .hook(.held(left: deadline?.timeIntervalSince(time), reason, fix)))
        finding.deadline = deadline
        return finding
    }

    /// Whether probes have reached every address, and found only certificates that are known to lock nobody out.
    static func showNoHarm(_ probes: [JudgedEndpoint], of refused: Hold.Leaf) -> Bool {
        !probes.isEmpty
            && probes.allSatisfy { probe in
                let seen = probe.evidence.observations
                return !seen.isEmpty && seen.allSatisfy { $0.chain != nil && $0.address != nil }
                    && !probe.verdictGaps.contains { $0.kind == .unknownVerdict }
                    && probe.chains.allSatisfy { served in
                        Hold.Leaf(served.leaf) != refused && served.fault == nil
                            && served.verdicts.cohorts { $0.outcome == .refused }.unaccepted.isEmpty
                    }
            }
    }

    static func notDeployed(
        _ endpoint: HostPort, addresses: [String], _ issued: Certificate, _ fact: HookFact
    ) -> Finding {
        Finding(
            .notDeployed, endpoint: endpoint, addresses: addresses, subject: issued.fingerprint.base64,
            cause: issued.fingerprint.base64,
            .hook(fact))
    }

    /// The server has `issued`, which the hook held back.
    static func bypass(at seen: EndpointEvidence, serving issued: Certificate, fix: HookFact.Bypass) -> Finding? {
        let addresses = seen.observations.filter { $0.chain?.leaf == issued }.compactMap(\.address)
        guard !addresses.isEmpty else { return nil }
        return Finding(
            .hookIneffective, endpoint: seen.endpoint.name, addresses: addresses, subject: "served",
            .hook(.servedAnyway(fix)))
    }
}

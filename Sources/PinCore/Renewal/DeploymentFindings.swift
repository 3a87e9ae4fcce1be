import FoundationEssentials

/// The hook held `issued` back, and the client will not try again while the certificate in use runs out.
package func renewalBlocked(
    _ endpoint: HostPort, issued: Certificate, deadline: Date?, because findings: [Finding], fix: String, at time: Date
) -> Finding {
    let reasons = FindingGroup.groups(of: findings.filter { $0.severity == .critical }).map(\.headline)
    let end = deadline.map {
        $0 > time ? "expires on \($0.day), in \($0.timeIntervalSince(time).spanInWords)" : "expired on \($0.day)"
    }
    var finding = Finding(
        .renewalBlocked, endpoint: endpoint, subject: issued.fingerprint.base64, cause: issued.fingerprint.base64,
        "A renewal for \(endpoint.label) was held back\(end.map { ", and the certificate in use \($0)" } ?? "").",
        detail: reasons.isEmpty ? nil : reasons.joined(separator: " "), fix: fix)
    (finding.since, finding.deadline) = (issued.notBefore, deadline)
    return finding
}

package func notDeployed(
    _ endpoint: HostPort, addresses: [String], _ issued: Certificate, _ detail: String, fix: String
) -> Finding {
    Finding(
        .notDeployed, endpoint: endpoint, addresses: addresses, subject: issued.fingerprint.base64,
        cause: issued.fingerprint.base64,
        "The renewed certificate for \(endpoint.label) is not being served.", detail: detail, fix: fix)
}

/// An unsafe renewal, where the server reads the client's own files.
package func unguarded(_ endpoint: HostPort, client: String, fix: String) -> Finding {
    Finding(
        .hookIneffective, endpoint: endpoint, subject: "unguarded",
        "The hook cannot stop this renewal: \(client)'s files have changed, and the server takes them at its next reload.",
        fix: "\(fix) Then give the hook --install-to DIR, and point the server there.")
}

extension Assessment {
    /// The server has `issued`, which the hook did not install.
    package func bypass(serving issued: Certificate, folder: String) -> Finding? {
        let addresses = sightings.filter { $0.chain.leaf == issued }.flatMap(\.addresses)
        guard !addresses.isEmpty else { return nil }
        return Finding(
            .hookIneffective, endpoint: endpoint.name, addresses: addresses, subject: "served",
            "\(endpoint.name.label) serves a certificate that the hook did not install, so the hook protects nobody.",
            fix: "Point the server at \(folder)/fullchain.pem and \(folder)/privkey.pem.")
    }

    /// Some address does not serve `leaf`, among its one or two certificates.
    package func lag(behind leaf: Certificate) -> Finding? {
        let behind = observations.grouped(by: \.observation.address).filter { !$0.contains { $0.chain?.leaf == leaf } }
        guard !behind.isEmpty else { return nil }
        return notDeployed(
            endpoint.name, addresses: behind.compactMap { $0[0].observation.address }, leaf, "The wait for it ran out.",
            fix: "Check that the server reads the installed files, and that every node was reloaded.")
    }
}

extension Replacement {
    /// How to get past a hold.
    package func fix(for lineage: Lineage?) -> String {
        let critical = findings.filter { $0.severity == .critical }
        guard let lockout = critical.first(where: { $0.code == .lockout }) else {
            return critical.first?.fix ?? "Renew again, so that key and certificate belong together."
        }
        guard let lineage, let hit = assessments.first(where: { $0.endpoint.host.name == lockout.host }) else {
            return "Put the pinned key back in the ACME client's files, then renew with key reuse turned on."
        }
        return hit.fix(for: lineage)
    }
}

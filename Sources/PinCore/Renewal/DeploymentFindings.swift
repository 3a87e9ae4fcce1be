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

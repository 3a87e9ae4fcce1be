import FoundationEssentials
import Model
import Support

/// Findings that both the hook and a later look at its folder make, with the same ids.
enum DeploymentFindings {
    /// The hook held `issued` back, and the client will not try again while the certificate in use runs out.
    static func blocked(
        _ endpoint: HostPort, issued: Certificate, deadline: Date?, reasons: [String], fix: String, at time: Date
    ) -> Finding {
        var finding = blocked(
            endpoint, subject: issued.fingerprint.base64, deadline: deadline, reasons: reasons, fix: fix, at: time)
        finding.since = issued.notBefore
        return finding
    }

    static func blocked(
        _ endpoint: HostPort, subject: String, deadline: Date?, reasons: [String], fix: String, at time: Date
    ) -> Finding {
        let end = deadline.map {
            $0 > time ? "expires on \($0.day), in \($0.timeIntervalSince(time).spanInWords)" : "expired on \($0.day)"
        }
        var finding = Finding(
            .renewalBlocked, endpoint: endpoint, subject: subject, cause: subject,
            "A renewal for \(endpoint.label) was held back\(end.map { ", and the certificate in use \($0)" } ?? "").",
            detail: reasons.isEmpty ? nil : reasons.joined(separator: " "), fix: fix)
        finding.deadline = deadline
        return finding
    }

    static func notDeployed(
        _ endpoint: HostPort, addresses: [String], _ issued: Certificate, detail: String, fix: String
    ) -> Finding {
        Finding(
            .notDeployed, endpoint: endpoint, addresses: addresses, subject: issued.fingerprint.base64,
            cause: issued.fingerprint.base64,
            "The renewed certificate for \(endpoint.label) is not being served.", detail: detail, fix: fix)
    }

    /// The server has `issued`, which the hook did not install.
    static func bypass(at seen: EndpointEvidence, serving issued: Certificate, folder: String) -> Finding? {
        let addresses = seen.observations.filter { $0.chain?.leaf == issued }.compactMap(\.address)
        guard !addresses.isEmpty else { return nil }
        return Finding(
            .hookIneffective, endpoint: seen.endpoint.name, addresses: addresses, subject: "served",
            "\(seen.endpoint.name.label) serves a certificate that the hook did not install, so the hook protects nobody.",
            fix: "Point the server at \(folder)/fullchain.pem and \(folder)/privkey.pem.")
    }
}

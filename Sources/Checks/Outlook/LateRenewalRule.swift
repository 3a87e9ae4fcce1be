import Model
import Support
import Verdicts

/// The ACME client will not try to renew until the certificate has expired.
enum LateRenewalRule: EndpointRule {
    static func findings(for endpoint: JudgedEndpoint) -> [Finding] {
        RenewalPlan.lineages(of: endpoint).compactMap { lineage in
            guard let leaf = lineage.leaf, let due = lineage.due, due > leaf.notAfter,
                !leaf.hasExpired(at: endpoint.time)
            else { return nil }
            return Finding(
                .renewalWillFail, severity: leaf.isNearItsEnd(at: endpoint.time) ? .critical : .warning,
                endpoint: endpoint.name,
                place: Place(lineage.settingsFile ?? lineage.place.file), subject: "late \(lineage.name)",
                .outlook(.lateRenewal(LineageSummary(lineage), due: due.day, end: leaf.notAfter.day)))
        }
    }
}

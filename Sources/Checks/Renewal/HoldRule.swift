import FoundationEssentials
import Model
import Support
import Verdicts

/// The hook has taken a renewal out of the client's files, and no accepted one with its names has come since.
enum HoldRule: EndpointRule {
    static func findings(for endpoint: JudgedEndpoint) -> [Finding] {
        RenewalPlan.lineages(of: endpoint).compactMap { lineage in
            guard let hold = lineage.guardState.hold, let leaf = lineage.leafInUse ?? lineage.leaf else { return nil }
            return finding(for: hold, of: lineage, inUse: leaf, reasons: hold.reasons, at: endpoint, probes: [endpoint])
        }
    }

    static func finding(
        for hold: Hold, of lineage: Lineage, inUse leaf: Certificate, reasons: [String], at endpoint: JudgedEndpoint,
        probes: [JudgedEndpoint]
    ) -> Finding {
        let missing = hold.missingNames(in: leaf)
        let fix = HoldFix.atSource(
            hold, LineageSummary(lineage), missingNames: missing,
            isDue: hold.nextOrder.map { $0 <= endpoint.time } ?? false,
            rollback: endpoint.command("rollback", of: lineage), force: endpoint.command("hook", "--force", of: lineage)
        )
        var finding = DeploymentFindings.blocked(
            endpoint.name, subject: hold.restored.fingerprint, deadline: leaf.notAfter,
            reason: .noted(reasons, missingNames: missing), fix: fix, at: endpoint.time)
        finding.since = hold.refused.notBefore
        finding.fixBy = hold.goesAhead
        finding.command = missing.isEmpty ? nil : hold.command
        finding.isSeenHarmless = missing.isEmpty && DeploymentFindings.showNoHarm(probes, of: hold.refused)
        return finding
    }
}

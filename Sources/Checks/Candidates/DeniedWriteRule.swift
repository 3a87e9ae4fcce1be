import Model
import Support

/// The admission webhook denied a write. cert-manager tries again for ever and tells nobody, so that is a hold.
enum DeniedWriteRule: FleetRule {
    static let questions: Questions = .admissions

    static func findings(in run: Run) -> [Finding] {
        guard let outcome = run.evidence.admission, outcome.action == .denied else { return [] }
        let endpoint = outcome.reasons.lazy.compactMap(\.endpoint).first ?? outcome.endpoints[0]
        let reasons = FindingGroup.groups(of: outcome.reasons).map(\.headline)
        let hold = DeploymentFindings.blocked(
            endpoint, subject: outcome.subject, deadline: outcome.replaced?.notAfter,
            reasons: ["The admission webhook denied \(outcome.object), written by \(outcome.user)."] + reasons,
            fix: outcome.fix, at: run.time)
        guard run.evidence.acknowledged[hold.id] == nil else { return [hold] }
        return [hold]
            + outcome.reasons.filter { $0.gap == nil }.map { reason in
                var held = reason
                held.host = reason.endpoint == nil ? endpoint.host.name : reason.host
                held.port = reason.port ?? endpoint.port
                held.subject += " " + outcome.subject
                held.isHeldBack = true
                return held
            }
    }
}

import Model
import Support

/// The admission webhook denied a write. cert-manager tries again for ever and tells nobody, so that is a hold.
enum DeniedWriteRule {
    static func findings(for outcome: AdmissionOutcome, by settlement: Settlement) -> [Finding] {
        guard outcome.action == .denied else { return [] }
        let endpoint = outcome.reasons.lazy.compactMap(\.endpoint).first ?? outcome.endpoints[0]

        let hold = DeploymentFindings.blocked(
            endpoint, subject: outcome.subject, deadline: outcome.replaced?.notAfter,
            reason: .denial(of: outcome.object, by: outcome.user, faults: outcome.reasons), fix: .given(outcome.fix),
            at: settlement.time)
        guard settlement.acknowledged[hold.id] == nil else { return [hold] }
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

import Checks
import Kubernetes
import Model
import Output
import Support
import Wording

/// The webhook's answer, and what is to be recorded of it.
package struct AdmissionReply: Sendable {
    private static let mostCauses: Int = 4

    /// Sentences that kubectl prints.
    var warnings: [String] = []
    /// Nil if the write bears on no pinned host.
    package var outcome: AdmissionOutcome?

    /// Why a deletion is denied. Nothing tries it again, so it is no hold.
    package var denial: String?

    static let admit: AdmissionReply = AdmissionReply()

    /// With `fixes`, each cause is followed by what to do.
    static func sentences(of findings: [Finding], fixes: Bool = false) -> [String] {
        FindingGroup.groups(of: findings.filter { $0.severity > .info }).prefix(mostCauses).flatMap { group in
            [group.headlineAndDetail] + (fixes ? group.fixes.prefix(1) : [])
        }
    }

    package func json(answering request: AdmissionRequest) -> JSON {
        let denied = outcome.flatMap { $0.action == .denied ? $0 : nil }
        let message =
            denial ?? denied.map { (AdmissionReply.sentences(of: $0.reasons) + [$0.fix]).joined(separator: " ") }
        var response = JSON(["uid": request.uid, "allowed": message == nil])
        if !warnings.isEmpty {
            response = response.adding(["warnings": warnings.distinct.map { "pinwatch: " + $0.printable }])
        }
        if let message {
            response = response.adding([
                "status": JSON(["code": 403, "reason": "Forbidden", "message": message.printable])
            ])
        }
        return JSON(["apiVersion": request.apiVersion, "kind": "AdmissionReview", "response": response])
    }
}

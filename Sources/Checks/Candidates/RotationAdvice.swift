import Model
import Verdicts

/// Words a candidate's findings as the answer to "may I switch?".
enum RotationAdvice {
    private static let subject: String = "rotation"

    static func findings(_ findings: [Finding], of review: CandidateReview, in run: Run) -> [Finding] {
        let stop = review.judged.candidate.isServedAlready ? "Put the old key back." : "Do not switch yet."
        let refusals = findings.map { found in
            var finding = found
            if found.code == .lockout || found.code == .lockoutAccepted {
                finding.subject = subject
                finding.cause = subject
                finding.fix = found.severity == .critical ? stop : LockoutRule.acceptedLossFix
            } else if found.severity == .critical {
                finding.fix = "\(stop) \(found.fix)"
            }
            return finding
        }
        let unknowns = review.openVerdicts.map { endpoint, verdict in
            Finding(
                .pinsUnreadable, endpoint: endpoint, release: verdict.release, place: verdict.result.place,
                subject: subject, cause: subject, "Nothing tells whether \(verdict.release.title) takes the new key.",
                detail: verdict.result.detail,
                fix: review.judged.candidate.isServedAlready ? "Close this gap, and keep the old key until then." : stop
            )
        }
        return refusals + unknowns.map(run.settled)
    }
}

import Model
import Verdicts

/// Turns a candidate's findings into the answer to "may I switch?".
enum RotationAdvice {
    private static let subject: String = "rotation"

    static func findings(_ findings: [Finding], of review: CandidateReview) -> [Finding] {
        let isServed = review.judged.candidate.isServedAlready
        let refusals = findings.map { found in
            var finding = found
            if found.code == .lockout || found.code == .lockoutAccepted {
                finding.subject = subject
                finding.sharedCause = subject
                finding.stance = found.severity == .critical ? .stopRotation(isServed: isServed) : .lossAccepted
            } else if found.severity == .critical {
                finding.stance = .stopRotation(isServed: isServed)
            }
            return finding
        }
        let unknowns = review.openVerdicts.map { endpoint, verdict in
            Finding(
                .pinsUnreadable, endpoint: endpoint, release: verdict.release, place: verdict.result.place,
                subject: subject, cause: subject,
                .candidate(.rotationUndecided(why: verdict.result.detail, isServed: isServed)))
        }
        return refusals + unknowns.map(review.settlement.settled)
    }
}

import Model
import Support

/// The daemon is not judging by the present config, or not often enough.
enum MonitorGapRule: FleetRule {
    static let questions: Questions = .monitor

    static func findings(in run: Run) -> [Finding] {
        run.evidence.gaps.compactMap { gap in finding(for: gap.cause)?.reporting(gap) }
    }

    private static func finding(for cause: Gap.Cause) -> Finding? {
        switch cause {
        case .behind(let overdue, let total):
            Finding(
                .monitorBehind, cause: "", "pinwatch has fallen behind, so its verdicts are stale.",
                detail: "\(overdue) of \(total) endpoints are overdue.",
                fix: "Lengthen `interval`, or give the daemon more processor time or open files.")
        case .reloadRefused(let cause):
            Finding(
                .reloadRefused, cause: "", "The daemon refused a reload, and still judges by what it read before.",
                detail: "\(cause).", fix: "Correct that, and send the daemon SIGHUP.")
        case .listenerCertificate(let path, let cause):
            Finding(
                .listenerCertificate, place: Place(path), subject: path, cause: path,
                "One of pinwatch's own listeners has no new certificate that it can use.", detail: "\(cause).",
                fix: "Put a valid certificate and its key in place. The daemon takes them up by itself.")
        default:
            nil
        }
    }
}

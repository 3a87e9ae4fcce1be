import Model
import Support

/// The daemon is not judging by the present config, or not often enough.
enum MonitorGapRule {
    static func findings(for gaps: [Gap]) -> [Finding] {
        gaps.compactMap { gap in finding(for: gap.cause)?.reporting(gap) }
    }

    private static func finding(for cause: Gap.Cause) -> Finding? {
        switch cause {
        case .behind:
            Finding(
                .monitorBehind, cause: "", .gap(cause))
        case .reloadRefused:
            Finding(
                .reloadRefused, cause: "", .gap(cause))
        case .listenerCertificate(let path, _):
            Finding(
                .listenerCertificate, place: Place(path), subject: path, cause: path,
                .gap(cause))
        default:
            nil
        }
    }
}

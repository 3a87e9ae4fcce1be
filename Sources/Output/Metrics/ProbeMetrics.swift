import FoundationEssentials
import Model
import Planning
import Rules
import Support
import Verdicts

/// The answer of `/probe`, in the blackbox exporter's manner. All but its times is written once.
package struct ProbeMetrics: Sendable {
    private static let durationStart: String =
        Metrics.header("probe_duration_seconds", "How long the probe took.") + "probe_duration_seconds "
    private static let timeoutStart: String =
        Metrics.header("probe_timeout_seconds", "How long the probe was given.") + "probe_timeout_seconds "
    private static let lockoutHeader: String = Metrics.header(Metrics.nextLockout.name, Metrics.nextLockout.help)
    private static let successHeader: String = Metrics.header(Metrics.lastSuccess.name, Metrics.lastSuccess.help)

    private let lasting: String
    private let labels: String
    private let firstLockout: Date?
    private let isReached: Bool

    /// `status` is that of the evaluation's one endpoint.
    package init(_ evaluation: Evaluation, status: EndpointStatus) {
        let overview = Overview(evaluation, statuses: [status], history: nil)
        var metrics = Metrics()
        metrics.add(
            "probe_success",
            "1 if every address was judged, nobody is refused beyond what is accepted, and no key is weak or leaked.",
            value: evaluation.isServedSafely ? 1 : 0)
        metrics.add(
            "probe_ssl_earliest_cert_expiry", "The first end among the served certificates.",
            value: status.evidence.chains.flatMap(\.served).map(\.notAfter.timeIntervalSince1970).min())
        lasting = metrics.text + Metrics.pieces(of: overview, withTimes: false).joined()
        labels = Metrics.labels(of: status.judged.name)
        firstLockout = overview.firstLockout(of: status)
        isReached = status.lastSuccess != nil
    }

    /// `duration` and `timeout` are in seconds.
    package func text(at time: Date, duration: Double, timeout: Double) -> String {
        var text = ""
        text.reserveCapacity(lasting.utf8.count + 1024)
        func write(_ value: Double, after start: String...) {
            for piece in start { text += piece }
            text += plainNumber(value)
            text += "\n"
        }
        text += lasting
        write(duration, after: ProbeMetrics.durationStart)
        write(timeout, after: ProbeMetrics.timeoutStart)
        text += ProbeMetrics.lockoutHeader
        if let firstLockout {
            write(max(0, firstLockout.timeIntervalSince(time)), after: Metrics.nextLockout.name, "{", labels, "} ")
        }
        text += ProbeMetrics.successHeader
        if isReached { write(time.timeIntervalSince1970, after: Metrics.lastSuccess.name, "{", labels, "} ") }
        return text
    }
}

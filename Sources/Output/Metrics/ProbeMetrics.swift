import Checks
import FoundationEssentials
import Model
import Planning
import Verdicts

extension Metrics {
    /// The answer of `/probe`, in the blackbox exporter's manner. `duration` and `timeout` are in seconds.
    package init(ofProbe evaluation: Evaluation, duration: Double, timeout: Double) {
        self.init()
        let served = evaluation.endpoints.flatMap(\.judged.evidence.chains).flatMap(\.served)
        add(
            "probe_success",
            "1 if every address was judged, nobody is refused beyond what is accepted, and no key is weak or leaked.",
            value: evaluation.isServedSafely ? 1 : 0)
        add(
            "probe_ssl_earliest_cert_expiry", "The first end among the served certificates.",
            value: served.map(\.notAfter.timeIntervalSince1970).min())
        add("probe_duration_seconds", "How long the probe took.", value: duration)
        add("probe_timeout_seconds", "How long the probe was given.", value: timeout)
        add(Overview(evaluation, history: nil))
    }
}

import FoundationEssentials
import Monitor
import OSSupport
import Output
import PinCore

extension Routes {
    /// One probe for Prometheus, in the blackbox exporter's manner. It keeps no state.
    func probe(_ request: Request) -> Response {
        guard let target = request.query("target").flatMap({ try? TypedHost($0) }) else {
            return .error(400, "give target=HOST:PORT")
        }
        guard let patience = Double(request.header("X-Prometheus-Scrape-Timeout-Seconds") ?? "120"), patience > 0 else {
            return .error(400, "the scrape timeout is not a number of seconds")
        }
        let (setup, observer, files) = board.contents.withLock { ($0.setup, $0.observer, $0.files) }
        let isPinned = setup.fleet.releases.contains {
            $0.policies(for: target.host).contains { $0.constrains && $0.pattern.reach != .everyHost }
        }
        guard isPinned || setup.listed.contains(where: { $0.host == target.host }) else {
            return .error(403, "that host is neither configured nor pinned")
        }
        let (endpoint, timeout, started) = (
            setup.endpoints(for: [target])[0], min(setup.options.timeout, max(0.1, patience - 0.5)), steadySeconds()
        )
        let assessment = waitFor { await observer.assess([endpoint], files: files, timeout: timeout)[0] }
        let findings =
            assessment.standingFindings(with: [])
            + setup.fleet.sourceFindings(for: [endpoint.host], at: assessment.time)
        let report = Evaluation(
            time: assessment.time, fleet: setup.fleet, observations: assessment.observations, findings: findings)
        let isRefused = report.findings.contains {
            $0.severity == .critical && [.lockout, .invalidChain, .configRejected].contains($0.code)
        }
        var metrics = Metrics()
        metrics.add(
            "probe_success", "1 if every address was judged, and nobody is refused beyond what is accepted.",
            value: isRefused || report.isUndecided ? 0 : 1)
        metrics.add("probe_duration_seconds", "How long the probe took.", value: steadySeconds() - started)
        metrics.add("probe_timeout_seconds", "How long the probe was given.", value: timeout)
        metrics.add(
            "probe_ssl_earliest_cert_expiry", "The first end among the served certificates.",
            value: assessment.sightings.flatMap(\.chain.served).map(\.notAfter.timeIntervalSince1970).min())
        metrics.add(Overview(report: report, standings: [EndpointStatus(assessment, after: nil)], history: nil))
        return Response(type: Metrics.contentType, body: metrics.text)
    }
}

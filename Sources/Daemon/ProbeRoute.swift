import FoundationEssentials
import Loading
import Model
import Output
import Planning
import Rules
import Support
import System
import Verdicts

extension Routes {
    /// One probe for Prometheus, in the blackbox exporter's manner. It opens no problem.
    func probe(_ request: Request) -> Response {
        guard let target = request.query("target").flatMap({ try? TypedHost($0) }) else {
            return .error(400, "give target=HOST:PORT")
        }
        guard let patience = Double(request.header("X-Prometheus-Scrape-Timeout-Seconds") ?? "120"), patience > 0 else {
            return .error(400, "the scrape timeout is not a number of seconds")
        }
        let seen = store.now
        let isPinned = seen.fleet.releases.contains {
            $0.policies(for: target.host).contains { $0.constrains && $0.pattern.reach != .everyHost }
        }
        guard isPinned || !seen.fleet.listedEndpoints(of: target.host).isEmpty else {
            return .error(403, "that host is neither configured nor pinned")
        }
        let endpoint = seen.loaded.endpoints(for: [target], in: seen.fleet)[0]
        let timeout = min(seen.loaded.options.timeout, max(0.1, patience - 0.5))
        let started = steadySeconds()
        let probed = seen.observer.observeOnThisThread([endpoint], files: seen.files, timeout: timeout)
        let evidence = Evidence(endpoints: probed, gaps: [seen.reloadGap].compactMap(\.self))
        let evaluation = evaluate(evidence, fleet: seen.fleet, purpose: .checkHosts, at: Date())
        var metrics = Metrics()
        metrics.add(
            "probe_success",
            "1 if every address was judged, nobody is refused beyond what is accepted, and no key is weak or leaked.",
            value: evaluation.isServedSafely ? 1 : 0)
        metrics.add("probe_duration_seconds", "How long the probe took.", value: steadySeconds() - started)
        metrics.add("probe_timeout_seconds", "How long the probe was given.", value: timeout)
        metrics.add(
            "probe_ssl_earliest_cert_expiry", "The first end among the served certificates.",
            value: probed.flatMap(\.chains).flatMap(\.served).map(\.notAfter.timeIntervalSince1970).min())
        let kept = store.probedOutlooks.withLock { $0[endpoint.name] }
        let statuses = evaluation.endpoints.map { EndpointStatus($0, outlook: kept) }
        store.probedOutlooks.withLock { outlooks in
            if outlooks.count > Limits.endpoints { outlooks = [:] }
            outlooks[endpoint.name] = statuses.first?.outlook
        }
        metrics.add(Overview(evaluation, statuses: statuses, history: nil))
        return Response(type: Metrics.contentType, body: metrics.text)
    }
}

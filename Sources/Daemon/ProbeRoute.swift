import Checks
import FoundationEssentials
import Loading
import Model
import Output
import Support
import Surveying
import System
import Verdicts

extension Routes {
    /// One probe for Prometheus, in the blackbox exporter's manner. It opens no problem.
    func probe(_ request: Request) -> Response {
        guard let target = request.query("target").flatMap({ try? TypedHost($0) }) else {
            return .error(400, "give target=HOST:PORT")
        }
        guard let limit = Double(request.header("X-Prometheus-Scrape-Timeout-Seconds") ?? "120"), limit > 0 else {
            return .error(400, "the scrape timeout is not a number of seconds")
        }
        let (catalog, reloadGap, endpoint, observer, files, usualTimeout) = store.snapshot.withLock { seen in
            (
                seen.catalog, seen.reloadGap, seen.loaded.endpoints(for: [target], in: seen.catalog)[0], seen.observer,
                seen.files,
                seen.loaded.options.timeout
            )
        }
        guard !catalog.listedEndpoints(of: target.host).isEmpty || catalog.pinsByName(target.host) else {
            return .error(403, "that host is neither configured nor pinned")
        }
        let timeout = min(usualTimeout, max(0.1, limit - 0.5))
        let started = steadySeconds()
        let seen = observer.observeOnThisThread([endpoint], files: files, timeout: timeout)[0]
        let survey = Survey(.namedHosts, endpoints: [seen], gaps: [reloadGap].compactMap(\.self))
        let evaluation = evaluate(survey, catalog: catalog, at: seen.time)
        let metrics = Metrics(ofProbe: evaluation, duration: steadySeconds() - started, timeout: timeout)
        return Response(type: Metrics.contentType, body: metrics.text)
    }
}

extension ReleaseCatalog {
    fileprivate func pinsByName(_ host: Host) -> Bool {
        releases.contains { $0.policies(for: host).contains { $0.constrains && $0.pattern.reach != .everyHost } }
    }
}

import FoundationEssentials
import Loading
import Model
import Output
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
        let (inputs, endpoint, observer, files, usualTimeout) = store.snapshot.withLock { seen in
            (
                ProbeAnswer.Inputs(version: seen.inputsVersion, fleet: seen.fleet, reloadGap: seen.reloadGap),
                seen.loaded.endpoints(for: [target], in: seen.fleet)[0], seen.observer, seen.files,
                seen.loaded.options.timeout
            )
        }
        guard !inputs.fleet.listedEndpoints(of: target.host).isEmpty || inputs.fleet.pinsByName(target.host) else {
            return .error(403, "that host is neither configured nor pinned")
        }
        let timeout = min(usualTimeout, max(0.1, patience - 0.5))
        let started = steadySeconds()
        let seen = observer.observeOnThisThread([endpoint], files: files, timeout: timeout)[0]
        let answer = ProbeAnswer(seen, inputs: inputs, after: store.probeAnswers.withLock { $0[endpoint.name] })
        store.probeAnswers.withLock { answers in
            if answers.count > Limits.endpoints { answers = [:] }
            answers[endpoint.name] = answer
        }
        return Response(
            type: Metrics.contentType,
            body: answer.metrics.text(at: seen.time, duration: steadySeconds() - started, timeout: timeout))
    }
}

extension Fleet {
    fileprivate func pinsByName(_ host: Host) -> Bool {
        releases.contains { $0.policies(for: host).contains { $0.constrains && $0.pattern.reach != .everyHost } }
    }
}

import FoundationEssentials
import History
import Monitor
import OSSupport
import Output
import PKI
import PinCore

/// The dashboard's listener. Its paths are a contract, except for `/api/dashboard`, which only the page uses.
struct Routes: Sendable {
    let board: Board

    func respond(to request: Request) -> Response {
        guard request.method == "GET" || request.method == "HEAD" else {
            return .error(405, "only GET is served", headers: ["Allow": "GET, HEAD"])
        }
        if request.path == "/healthz" { return health() }
        guard isAdmitted(request) else {
            return .error(401, "give the token", headers: ["WWW-Authenticate": "Basic realm=\"pinwatch\""])
        }
        switch request.path {
        case "/":
            return board.render { Response(type: "text/html; charset=utf-8", body: board.overview().dashboardPage) }
        case "/api/dashboard":
            return board.render { Response(type: "application/json", body: board.overview().dashboardData.compact) }
        case "/api/status":
            return board.render { Response(type: "application/json", body: board.report(of: board.now).json.pretty) }
        case "/metrics": return board.render(metrics)
        case "/probe": return probe(request)
        default: return .error(404, "there is no such page")
        }
    }

    /// The token comes as a bearer token, or from a browser as the password. Hashes are compared, so that the
    /// time taken tells nothing of it.
    private func isAdmitted(_ request: Request) -> Bool {
        guard let token = board.contents.withLock({ $0.token }) else { return true }
        let words = (request.header("Authorization") ?? "").split(separator: " ", maxSplits: 1).map(String.init)
        guard words.count == 2 else { return false }
        let password = Base64.tolerant(words[1]).map { Array($0.drop { $0 != UInt8(ascii: ":") }.dropFirst()) }
        return Digest.sha256(words[0].lowercased() == "basic" ? password ?? [] : Array(words[1].utf8))
            == Digest.sha256(Array(token.utf8))
    }

    /// About the daemon itself, whatever it has found.
    private func health() -> Response {
        board.contents.withLock { contents in
            if steadySeconds() - contents.lastTick > 60 { return .error(503, "the schedule has stopped") }
            return contents.general[Look.monitorScope]?.contains { $0.code == .monitorBehind } == true
                ? .error(503, "behind") : Response(body: "ok\n")
        }
    }

    private func metrics() -> Response {
        var metrics = Metrics()
        let seen = board.now
        metrics.add(board.overview())
        let pending = (try? board.ledger.read { state throws(InputError) in try state.pendingCounts() }) ?? [:]
        metrics.add(
            "pinwatch_alerts_pending", "Alerts that wait in the outbox.",
            (seen.setup.config.channels.map(\.route.channel) + pending.keys.sorted()).map {
                ([("channel", $0)], Double(pending[$0] ?? 0))
            })
        metrics.add(
            "pinwatch_probes_total", "Scheduled probes of an endpoint that have finished.", type: "counter",
            value: Double(seen.probes))
        metrics.add(
            "pinwatch_config_last_reload_successful", "0 if the last reload was refused.",
            value: seen.isConfigCurrent ? 1 : 0)
        metrics.add(
            "pinwatch_failure_reports", "Reports from devices in the last 24 hours.",
            seen.tally.totals(since: Date() - ReportTally.retention).map {
                (
                    [("host", $0.group.host.name), ("kind", $0.group.kind.rawValue), ("group", $0.group.label)],
                    Double($0.count)
                )
            })
        metrics.add(
            "pinwatch_failure_reports_dropped_total", "Reports that were unreadable or over the rate limit.",
            type: "counter", value: Double(seen.droppedReports))
        return Response(type: Metrics.contentType, body: metrics.text)
    }

    /// One probe for Prometheus, in the blackbox exporter's manner. It keeps no state.
    private func probe(_ request: Request) -> Response {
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
        let report = Report(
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
        metrics.add(Overview(report: report, standings: [Standing(assessment, after: nil)], history: nil))
        return Response(type: Metrics.contentType, body: metrics.text)
    }
}

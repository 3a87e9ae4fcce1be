import Checks
import Config
import Dashboard
import FoundationEssentials
import Loading
import Model
import Output
import Planning
import Review
import Support
import System

/// The dashboard's listener. Its paths are a contract, except for `/api/dashboard` and `/api/host`, which only the page uses.
struct Routes: Sendable {
    private static let strangeName: Response = .error(
        403, "this listener answers only as localhost; list other names under `allowed_hosts`")

    let store: SnapshotStore
    /// `--listen-without-token` was given.
    let isOpenByFlag: Bool

    func respond(to request: Request) -> Response {
        if let action = DashboardAction(rawValue: request.path) {
            return isOwnName(request) ? act(action, on: request) : Routes.strangeName
        }
        guard request.method == "GET" || request.method == "HEAD" else {
            return .error(405, "only GET is served", headers: ["Allow": "GET, HEAD"])
        }
        if request.path == "/healthz" { return health() }
        guard isOwnName(request) else { return Routes.strangeName }
        guard store.snapshot.withLock({ $0.tokens }).letsRead(request) else {
            return .error(401, "give the token", headers: ["WWW-Authenticate": "Basic realm=\"pinwatch\""])
        }
        switch request.path {
        case "/": return store.render(for: request, page)
        case "/api/dashboard":
            return store.render(for: request) {
                Response(type: "application/json", body: store.fullOverview().dashboardData(isLive: true).compact)
            }
        case "/api/host":
            return store.render(for: request) {
                store.fullOverview().detail(ofHost: request.query("name") ?? "").map {
                    Response(type: "application/json", body: $0.compact)
                }
                    ?? .error(404, "that host is not watched")
            }
        case "/api/status":
            return store.render(for: request) {
                Response(type: "application/json", body: "", rest: store.evaluation(of: store.current).jsonPieces)
            }
        case "/api/pins": return pins(request)
        case "/metrics": return store.render(for: request, metrics)
        case "/probe": return probe(request)
        default: return .error(404, "there is no such page")
        }
    }

    /// A page that can act is never shown inside another site's.
    private func page() -> Response {
        let overview = store.fullOverview()
        return Response(
            type: "text/html; charset=utf-8",
            headers: overview.acknowledgeable == nil ? [:] : ["X-Frame-Options": "SAMEORIGIN"],
            body: overview.dashboardPage)
    }

    /// While some pins cannot be read here, servers do better with their last good copy.
    private func pins(_ request: Request) -> Response {
        store.render(for: request) {
            let seen = store.now
            if let (text, time) = seen.savedPins, steadySeconds() - time < seen.loaded.config.daemon.interval {
                return Response(type: "application/json", body: text)
            }
            // A package's code is searched for the keys that are served.
            guard !seen.isStarting || !seen.loaded.keySearcher.hasPackages else {
                return .error(503, "the daemon is starting")
            }
            do {
                let text = try Inspection.saved(
                    seen.catalog, of: seen.loaded, chains: seen.statuses.flatMap(\.evidence.chains))
                store.snapshot.withLock { snapshot in
                    if snapshot.observer === seen.observer { snapshot.savedPins = (text, steadySeconds()) }
                }
                return Response(type: "application/json", body: text)
            } catch {
                return .error(503, "\(error)")
            }
        }
    }

    /// With no token, only loopback keeps strangers out, and a web page could reach it through a name of its own that
    /// resolves there. A browser always sends that name.
    private func isOwnName(_ request: Request) -> Bool {
        let takesAnyName = store.snapshot.withLock {
            $0.tokens.read != nil || $0.loaded.config.daemon.mayListenWithoutToken
        }
        guard !takesAnyName, !isOpenByFlag, let header = request.header("Host") else { return true }
        guard !header.utf8.contains(where: "@/".utf8.contains), let host = try? TypedHost(header).host else {
            return false
        }
        return host.name == "localhost" || IPAddress(host.name)?.isLoopback == true
            || store.snapshot.withLock { $0.loaded.config.daemon.allowedHosts.contains(host) }
    }

    /// About the daemon itself, whatever it has found.
    private func health() -> Response {
        store.snapshot.withLock { snapshot in
            if steadySeconds() - snapshot.lastTick > 60 { return .error(503, "the schedule has stopped") }
            return snapshot.general[.monitor]?.findings.contains { $0.code == .monitorBehind } == true
                ? .error(503, "behind") : Response(body: "ok\n")
        }
    }

    private func metrics() -> Response {
        var metrics = Metrics()
        let seen = store.now

        let pending = store.pendingCounts()
        metrics.add(
            "pinwatch_alerts_pending", "Alerts that wait in the outbox.",
            seen.loaded.config.channels.map(\.filter.channel).map {
                ([("channel", $0)], Double(pending[$0] ?? 0))
            })
        metrics.add(
            "pinwatch_probes_total", "Scheduled probes of an endpoint that have finished.", type: "counter",
            value: Double(seen.probes))
        metrics.add(
            "pinwatch_config_last_reload_successful", "0 if the last reload was refused.",
            value: seen.reloadGap == nil ? 1 : 0)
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
        return Response(type: Metrics.contentType, body: metrics.text, rest: Metrics.pieces(of: store.overview()))
    }
}

import Field
import FoundationEssentials
import Model
import Monitor
import Planning
import State
import Support
import System
import Verdicts

/// The listener for failure reports. It faces the internet, so it serves nothing else, and it only ever counts.
final class ReportListener: Sendable {
    private struct Allowance {
        var tokens: Double = ReportListener.burst
        var filled: Double = steadySeconds()
    }

    private static let perSecond: Double = 200
    private static let burst: Double = 2000

    private let store: SnapshotStore
    private let allowance: Locked<Allowance> = Locked(Allowance())

    init(store: SnapshotStore) { self.store = store }

    func respond(to request: Request) -> Response {
        guard request.path == "/reports" else { return .error(404, "there is no such page") }
        guard request.method == "POST" else { return .error(405, "only POST is served", headers: ["Allow": "POST"]) }
        guard admit() else { return drop(.error(429, "too many reports", headers: ["Retry-After": "60"])) }
        var seen: [JudgedEndpoint] = []
        let report = FailureReport(request.body) { host in
            seen = store.snapshot.withLock { snapshot in
                snapshot.positions[host, default: []].map { snapshot.statuses[$0].judged }
            }
            return !seen.isEmpty
        }
        guard let report else { return drop(.error(400, "that is no failure report for a watched host")) }
        let group = group(of: report, seen: seen)
        store.snapshot.withLock { $0.tally.add(group, at: Date()) }
        return Response(status: 202, body: "")
    }

    private func admit() -> Bool {
        allowance.withLock { allowance in
            let now = steadySeconds()
            allowance.tokens = min(
                ReportListener.burst, allowance.tokens + (now - allowance.filled) * ReportListener.perSecond)
            allowance.filled = now
            guard allowance.tokens >= 1 else { return false }
            allowance.tokens -= 1
            return true
        }
    }

    private func drop(_ response: Response) -> Response {
        store.snapshot.withLock { $0.droppedReports += 1 }
        return response
    }

    private func group(of report: FailureReport, seen: [JudgedEndpoint]) -> ReportTally.Group {
        guard report.isTrusted, let leaf = report.leaf else {
            return ReportTally.Group(.trustFailed, host: report.host, label: "")
        }
        let isOwn = seen.contains { endpoint in
            endpoint.evidence.ownKeys.contains(leaf)
                || store.state.peek { state throws(InputError) in try state.knows(leaf, at: endpoint.name) } == true
        }
        guard isOwn else { return ReportTally.Group(.foreignChain, host: report.host, label: report.issuer) }
        let pinning = seen[0].pinningReleases
        let ofApp = pinning.filter { $0.info.app == report.app }
        let candidates = ofApp.isEmpty ? pinning : ofApp
        let named = candidates.filter { $0.info.version == report.version }
        if !named.isEmpty {
            let isLost = named.accepted.count == named.count
            return ReportTally.Group(
                isLost ? .straggler : .ownChain, host: report.host, label: listed(named.map(\.info.name), joiner: "or"))
        }
        let isOld =
            report.version.map { version in
                !candidates.isEmpty && candidates.allSatisfy { isOlder(version, than: $0.info.version) }
            } == true
        return ReportTally.Group(
            isOld ? .straggler : .ownChain, host: report.host, label: isOld ? "older releases" : "an unlisted release")
    }
}

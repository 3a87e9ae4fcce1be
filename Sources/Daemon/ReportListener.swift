import Field
import FoundationEssentials
import History
import Monitor
import OSSupport
import PinCore

/// The listener for failure reports. It faces the internet, so it serves nothing else, and it only ever counts.
final class ReportListener: Sendable {
    private struct Allowance {
        var tokens: Double = ReportListener.burst
        var filled: Double = steadySeconds()
    }

    private static let perSecond: Double = 200
    private static let burst: Double = 2000

    private let board: SnapshotStore
    private let allowance: Locked<Allowance> = Locked(Allowance())

    init(board: SnapshotStore) { self.board = board }

    func respond(to request: Request) -> Response {
        guard request.path == "/reports" else { return .error(404, "there is no such page") }
        guard request.method == "POST" else { return .error(405, "only POST is served", headers: ["Allow": "POST"]) }
        guard admit() else { return drop(.error(429, "too many reports", headers: ["Retry-After": "60"])) }
        var seen: [JudgedEndpoint] = []
        let report = FailureReport(request.body) { host in
            seen = board.contents.withLock { contents in
                contents.positions[host, default: []].map { contents.standings[$0].assessment }
            }
            return !seen.isEmpty
        }
        guard let report else { return drop(.error(400, "that is no failure report for a watched host")) }
        let group = group(of: report, seen: seen)
        board.contents.withLock { $0.tally.add(group, at: Date()) }
        return Response(status: 202, body: "")
    }

    private func admit() -> Bool {
        allowance.withLock { allowance in
            let now = steadySeconds()
            (allowance.tokens, allowance.filled) = (
                min(ReportListener.burst, allowance.tokens + (now - allowance.filled) * ReportListener.perSecond), now
            )
            guard allowance.tokens >= 1 else { return false }
            allowance.tokens -= 1
            return true
        }
    }

    private func drop(_ response: Response) -> Response {
        board.contents.withLock { $0.droppedReports += 1 }
        return response
    }

    private func group(of report: FailureReport, seen: [JudgedEndpoint]) -> ReportTally.Group {
        guard report.isTrusted, let leaf = report.leaf else {
            return ReportTally.Group(.trustFailed, host: report.host, label: "")
        }
        let isOwn = seen.contains { assessment in
            assessment.ownKeys.contains(leaf)
                || (try? board.store.read { state throws(InputError) in
                    try state.knows(leaf, at: assessment.endpoint.name)
                }) == true
        }
        guard isOwn else { return ReportTally.Group(.foreignChain, host: report.host, label: report.issuer) }
        let fleet = seen[0].fleet
        let pinning = fleet.releases.filter { $0.constrains(report.host) }.map(\.audience)
        let candidates = pinning.contains { $0.app == report.app } ? pinning.filter { $0.app == report.app } : pinning
        let named = candidates.filter { $0.version == report.version }
        if !named.isEmpty {
            let isLost = fleet.accepted(among: named).count == named.count
            return ReportTally.Group(
                isLost ? .straggler : .ownChain, host: report.host, label: listed(named.map(\.name), joiner: "or"))
        }
        let isOld =
            report.version.map { version in
                !candidates.isEmpty && candidates.allSatisfy { isOlder(version, than: $0.version) }
            } == true
        return ReportTally.Group(
            isOld ? .straggler : .ownChain, host: report.host, label: isOld ? "older releases" : "an unlisted release")
    }
}

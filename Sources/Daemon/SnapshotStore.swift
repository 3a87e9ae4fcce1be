import Config
import FoundationEssentials
import History
import Monitor
import OSSupport
import PinCore

/// What the daemon knows. The watcher writes it, and the routes read it from their own threads.
final class SnapshotStore: Sendable {
    struct DaemonSnapshot {
        var setup: LoadedConfig
        var observer: Observer
        var token: String?
        /// In the order of the watched endpoints.
        var standings: [EndpointStatus] = []
        var files: [HostPort: EndpointFiles] = [:]
        /// Findings about no single endpoint, by scope.
        var general: [String: [Finding]] = [:]
        var errors: [InputError] = []
        var positions: [Host: [Int]] = [:]
        var tally: ReportTally = ReportTally()
        var droppedReports: Int = 0
        var probes: Int = 0
        var lastTick: Double = steadySeconds()
        var isConfigCurrent: Bool = true
    }

    let contents: Locked<DaemonSnapshot>
    let store: FailoverStore
    /// Only one thread at a time works out a whole overview, which for many endpoints is large.
    private let rendering: Locked<Void> = Locked(())

    private let isStateless: Bool

    private static let nothingProbed: InputError = InputError(
        file: "--stateless", "nothing is probed on a schedule, so there is no status; ask /probe")

    init(_ contents: DaemonSnapshot, store: FailoverStore, isStateless: Bool) {
        self.isStateless = isStateless
        self.contents = Locked(contents)
        self.store = store
    }

    var now: DaemonSnapshot { contents.withLock { $0 } }

    func render(_ body: () -> Response) -> Response { rendering.withLock { _ in body() } }

    func report(of seen: DaemonSnapshot) -> Evaluation {
        Evaluation(
            time: Date(), fleet: seen.setup.fleet, observations: seen.standings.flatMap(\.assessment.observations),
            findings: seen.general.sorted { $0.key < $1.key }.flatMap(\.value) + seen.standings.flatMap(\.findings),
            errors: seen.errors + (isStateless ? [SnapshotStore.nothingProbed] : []))
    }

    func overview() -> Overview {
        let seen = now
        let history = try? store.read { state throws(InputError) in try state.entries(limit: Overview.mostHistory) }
        var overview = Overview(report: report(of: seen), standings: seen.standings, history: history)
        overview.reports = seen.setup.config.reports.map { _ in seen.tally.totals(since: Date() - ReportTally.retention)
        }
        overview.interval = seen.setup.config.daemon.interval
        contents.withLock { contents in
            for (index, standing) in zip(contents.standings.indices, overview.standings) {
                contents.standings[index].keepWhatLiesAhead(from: standing)
            }
        }
        return overview
    }
}

import Alerting
import Checks
import Config
import FoundationEssentials
import Kubernetes
import Loading
import Model
import Monitor
import Planning
import Review
import Support
import Surveying
import System
import Verdicts

/// What the routes show of the stored problems.
struct OpenProblems {
    let findings: [Finding]
    /// The ids of those that only `ack` or a renewal can end.
    let acknowledgeable: Set<String>

    init(_ problems: Problems) {
        findings = UnseenProblems.allFindings(in: problems)
        acknowledgeable = Set(UnseenProblems.findings(in: problems).filter { $0.code != .alertNotSent }.map(\.id))
    }
}

/// What the daemon knows at one moment.
struct DaemonSnapshot {
    var loaded: LoadedConfig
    /// With the cohorts that took a remote set.
    var catalog: ReleaseCatalog
    var observer: Observer
    var tokens: Tokens
    /// Set if the config has `admission`.
    var admission: Admission?
    /// What is wrong with the listeners' own certificates.
    var listenerGaps: [Gap] = []
    /// Why the metrics file could not be written.
    var writingGaps: [Gap] = []
    /// Nil until other machines have been read, if the config names any.
    var machines: MachineSurvey?
    /// The last answer of `/api/pins`, and when it was made.
    var savedPins: (text: String, time: Double)?
    /// In the order of the watched endpoints.
    var statuses: [EndpointStatus] = []
    var positions: [Host: [Int]] = [:]
    var files: [HostPort: EndpointFiles] = [:]
    /// Findings about no single endpoint.
    var general: [Scope: ScopeFindings] = [:]
    /// Why the config on disk is not the one in use.
    var configRefusal: String?
    /// Why the apps' files on disk are not those in use.
    var rereadRefusal: String?
    var stateTrouble: Gap?
    /// As last read, for when the store is busy.
    var openProblems: OpenProblems = OpenProblems(Problems())
    var queues: [AlertQueue] = []
    /// As last read from the state file, for when it is busy.
    var stored: StoredView?
    var pendingCounts: [String: Int] = [:]
    var tally: ReportTally = ReportTally()
    /// The positions of the endpoints that somebody wants probed at once.
    var wantedProbes: Set<Int> = []
    var droppedReports: Int = 0
    var probes: Int = 0
    var lastTick: Double = steadySeconds()

    var reloadGap: Gap? { (configRefusal ?? rereadRefusal).map { Gap(.reloadRefused(cause: $0)) } }
    var isStarting: Bool { statuses.contains(where: \.evidence.isPending) }
}

/// Holds the snapshot. The watcher writes it, and the routes read it from their own threads.
final class SnapshotStore: Sendable {
    let snapshot: Locked<DaemonSnapshot>
    let state: FallbackStore
    /// Only one thread at a time works out a whole overview, which for many endpoints is large.
    private let rendering: Locked<Void> = Locked(())
    let isStateless: Bool
    let started: Double = steadySeconds()

    init(_ snapshot: DaemonSnapshot, state: FallbackStore, isStateless: Bool) {
        self.snapshot = Locked(snapshot)
        self.state = state
        self.isStateless = isStateless
    }

    var now: DaemonSnapshot { snapshot.withLock { $0 } }

    /// Nothing is rendered for a client that has gone by the time that its turn comes. One that hangs up as soon as it has
    /// asked gets a moment to do so.
    func render(for request: Request, _ body: () -> Response) -> Response {
        let gone = Response.error(400, "the client has closed the connection")
        return request.hasClientGone(10) ? gone : rendering.withLock { _ in request.hasClientGone(0) ? gone : body() }
    }

    /// With the open problems as they are now. They hold from the first request after a start, until a look ends them.
    var current: DaemonSnapshot {
        let open = state.peekAtProblems(OpenProblems.init)
        return snapshot.withLock { snapshot in
            snapshot.openProblems = open ?? snapshot.openProblems
            return snapshot
        }
    }

    func evaluation(of seen: DaemonSnapshot) -> Evaluation {
        let general = seen.general.values.sorted { $0.scope.storedName < $1.scope.storedName }
        let gaps = [
            seen.stateTrouble, isStateless ? Gap(.nothingScheduled) : nil,
            !isStateless && seen.loaded.config.machines != nil && seen.machines == nil ? Gap(.notProbedYet) : nil,
        ]
        return Evaluation(
            joining: seen.statuses.map(\.result), general: general, machines: seen.machines, catalog: seen.catalog,
            at: Date()
        )
        .amended(
            open: seen.openProblems.findings,
            gaps: gaps.compactMap(\.self))
    }

    /// Nil if there is no such listener. One outlasts a reload that drops it from the config.
    func admission(for loaded: LoadedConfig, catalog: ReleaseCatalog) throws(InputError) -> Admission? {
        guard loaded.config.daemon.admission != nil || now.admission != nil else { return nil }
        return try Admission(loaded, catalog: catalog) { [snapshot] host in
            snapshot.withLock { seen in seen.positions[host, default: []].map { seen.statuses[$0].evidence } }
        } cluster: { [snapshot] in
            snapshot.withLock { $0.loaded.cluster?.lineages ?? [] }
        }
    }

    /// How many alerts wait for each channel.
    func pendingCounts() -> [String: Int] {
        let queues = snapshot.withLock { $0.queues }
        let counts = state.peekAtProblems { problems in
            Dictionary(queues.map { ($0.filter.channel, Outbox($0).count(in: problems)) }, uniquingKeysWith: max)
        }
        return snapshot.withLock { snapshot in
            snapshot.pendingCounts = counts ?? snapshot.pendingCounts
            return snapshot.pendingCounts
        }
    }

    /// With what the state file has, for the dashboard.
    func fullOverview() -> Overview {
        let earlier = now.stored
        let stored =
            state.peek { state throws(InputError) in try StoredView(state, after: earlier, at: Date()) } ?? earlier
        snapshot.withLock { $0.stored = stored }
        return overview(with: stored)
    }

    func overview(with stored: StoredView? = nil) -> Overview {
        let seen = current
        var overview = Overview(evaluation(of: seen), statuses: seen.statuses, history: stored?.history)
        stored?.fill(&overview)
        overview.acknowledgeable =
            seen.tokens.write == nil || isStateless
            ? nil : seen.openProblems.acknowledgeable
        overview.reports = seen.loaded.config.reports.map { _ in
            seen.tally.totals(since: Date() - ReportTally.retention)
        }

        overview.interval = seen.loaded.config.daemon.interval
        return overview
    }
}

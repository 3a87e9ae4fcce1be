import Alerting
import Config
import FoundationEssentials
import Loading
import Model
import Planning
import Rules
import State
import Support
import System
import UseCases
import Verdicts

/// What the daemon knows at one moment.
struct DaemonSnapshot {
    var loaded: LoadedConfig { didSet { inputsVersion += 1 } }
    /// With the cohorts that took a remote set.
    var fleet: Fleet { didSet { inputsVersion += 1 } }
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
    var files: [HostPort: EndpointFiles] = [:] { didSet { inputsVersion += 1 } }
    /// Findings about no single endpoint.
    var general: [Scope: ScopeFindings] = [:]
    /// Why the config on disk is not the one in use.
    var configRefusal: String?
    /// Why the apps' files on disk are not those in use.
    var rereadRefusal: String?
    var stateTrouble: Gap?
    /// The open problems that no probe shows.
    var unseen: [Finding] = []
    /// What was critical before a reload, by the endpoint's position. It is shown until that endpoint is probed again.
    var carriedOver: [Int: [Finding]] = [:]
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
    /// Goes up whenever the config, the releases or the endpoints' files change.
    var inputsVersion: Int = 0

    var reloadGap: Gap? { (configRefusal ?? rereadRefusal).map { Gap(.reloadRefused(cause: $0)) } }
    var isStarting: Bool { statuses.contains(where: \.evidence.isPending) }

    /// Takes the statuses of endpoints that have yet to be probed.
    mutating func startOver(with pending: [EndpointStatus]) {
        var critical: [HostPort: [Finding]] = [:]
        for (index, status) in statuses.enumerated() {
            let own = carriedOver[index] ?? status.result.findings.filter { $0.severity == .critical }
            if !own.isEmpty { critical[status.judged.name] = own }
        }
        statuses = pending
        carriedOver = [:]
        for (index, status) in pending.enumerated() { carriedOver[index] = critical[status.judged.name] }
    }
}

/// Holds the snapshot. The watcher writes it, and the routes read it from their own threads.
final class SnapshotStore: Sendable {
    let snapshot: Locked<DaemonSnapshot>
    let state: FailoverStore
    /// Only one thread at a time works out a whole overview, which for many endpoints is large.
    private let rendering: Locked<Void> = Locked(())
    let isStateless: Bool
    let started: Double = steadySeconds()
    /// The last answer of `/probe` for each endpoint.
    let probeAnswers: Locked<[HostPort: ProbeAnswer]> = Locked([:])

    init(_ snapshot: DaemonSnapshot, state: FailoverStore, isStateless: Bool) {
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

    func evaluation(of seen: DaemonSnapshot) -> Evaluation {
        let general = seen.general.values.sorted { $0.scope.storedName < $1.scope.storedName }
        let gaps = [
            seen.stateTrouble, isStateless ? Gap(.nothingScheduled) : nil,
            !isStateless && seen.loaded.config.machines != nil && seen.machines == nil ? Gap(.notProbedYet) : nil,
        ]
        return Evaluation(
            joining: seen.statuses.map(\.result), general: general, machines: seen.machines, fleet: seen.fleet,
            at: Date()
        )
        .amended(
            open: seen.unseen + seen.carriedOver.sorted { $0.key < $1.key }.flatMap(\.value),
            gaps: gaps.compactMap(\.self))
    }

    /// Nil if there is no such listener. One outlasts a reload that drops it from the config.
    func admission(for loaded: LoadedConfig, fleet: Fleet) throws(InputError) -> Admission? {
        guard loaded.config.daemon.admission != nil || now.admission != nil else { return nil }
        return try Admission(loaded, fleet: fleet) { [snapshot] host in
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
        let seen = now
        var overview = Overview(evaluation(of: seen), statuses: seen.statuses, history: stored?.history)
        stored?.fill(&overview)
        overview.acknowledgeable =
            seen.tokens.write == nil || isStateless
            ? nil : Set(seen.unseen.filter { $0.code != .alertNotSent }.map(\.id))
        overview.reports = seen.loaded.config.reports.map { _ in
            seen.tally.totals(since: Date() - ReportTally.retention)
        }

        overview.interval = seen.loaded.config.daemon.interval
        return overview
    }
}

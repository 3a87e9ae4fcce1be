import Config
import FoundationEssentials
import History
import Monitor
import OSSupport
import PinCore

/// Owns the daemon's state for one set-up: probes what is due, stores the results and publishes them.
/// A reload makes a new one.
actor Watcher {
    private let setup: LoadedConfig
    private let observer: Observer
    private let routes: [AlertFilter]
    private let board: SnapshotStore
    private let log: Log
    private let endpoints: [Endpoint]
    private var schedule: Schedule
    private var disk: DiskWatch
    private var isRetired: Bool = false
    private var massFinding: Finding?
    /// Commits follow one another, although each waits for the state file.
    private var lastCommit: Task<Void, Never>?
    private var stateError: InputError?

    init(
        setup: LoadedConfig, endpoints: [Endpoint], observer: Observer, routes: [AlertFilter], board: SnapshotStore,
        log: Log
    ) {
        (self.setup, self.endpoints, self.observer, self.routes, self.board, self.log) = (
            setup, endpoints, observer, routes, board, log
        )
        schedule = Schedule(count: endpoints.count, interval: setup.config.daemon.interval, now: steadySeconds())
        disk = DiskWatch(setup: setup, endpoints: endpoints)
        let pending = endpoints.map { EndpointStatus(JudgedEndpoint(pending: $0, setup: setup), after: nil) }
        board.contents.withLock { [disk] in
            ($0.setup, $0.observer, $0.standings) = (setup, observer, pending)
            $0.positions = Dictionary(grouping: endpoints.indices) { endpoints[$0].host }
            ($0.files, $0.errors) = (disk.files(at: 0), setup.errors + disk.errors)
        }
    }

    /// Results that arrive after this are dropped.
    func retire() async {
        isRetired = true
        await lastCommit?.value
    }

    /// Every endpoint has been probed, and none is overdue.
    var isKeepingUp: Bool {
        overdue == 0 && board.contents.withLock { !$0.standings.contains(where: \.assessment.isPending) }
    }

    private var overdue: Int { schedule.overdue(at: steadySeconds(), grace: 4 * setup.options.timeout + 5) }

    func startDueProbes() {
        let indices = schedule.take(at: steadySeconds())
        guard !indices.isEmpty else { return }
        let earlier = board.contents.withLock { contents in indices.map { contents.standings[$0].assessment } }
        let (files, wasMass) = (disk.files(at: steadySeconds()), massFinding != nil)
        Task { [observer, board, endpoints] in
            let sweep = Sweep(observer: observer, files: files) { board.now.standings }
            let results = await sweep.run(indices, endpoints: endpoints, earlier: earlier, wasMassFailure: wasMass)
            await commit(results, beside: [])
            schedule.finish(indices, at: steadySeconds())
            for (index, result) in results where result.awaitsDeployment {
                schedule.hasten(index, to: steadySeconds() + 2)
            }
        }
    }

    /// Probes at once what a changed file bears on. True if an app's file changed, which calls for a new set-up.
    func noticeFiles() async -> Bool {
        let (updated, change) = await offPool { [disk] in
            var disk = disk
            let change = disk.look()
            return (disk, change)
        }
        disk = updated
        for index in change.endpoints { schedule.hasten(index, to: 0) }
        if !change.endpoints.isEmpty {
            board.contents.withLock { [disk] in
                ($0.files, $0.errors) = (disk.files(at: steadySeconds()), setup.errors + disk.errors)
            }
        }
        return change.apps
    }

    /// Looks at what no probe shows: the apps' files, the daemon's own health, and reminders that are due.
    func review(includingFleet: Bool) async {
        let time = Date()
        var looks: [ScopeFindings] = []
        if includingFleet {
            let unreadable = disk.errors.map {
                Finding(
                    .renewalUnknown, place: $0.place, subject: $0.description, "\($0).",
                    fix: "Correct the file, its path or its permissions.")
            }
            looks.append(setup.look(ScopeFindings.fleetScope, setup.fleetFindings(at: time) + unreadable, at: time))
        }
        if let settings = setup.config.reports {
            let surges = board.contents.withLock { contents in
                if includingFleet { contents.tally.forget(before: time - ReportTally.retention) }
                return contents.tally.findings(threshold: settings.threshold, window: settings.window, at: time)
            }
            looks.append(setup.look("failure reports", surges, at: time))
        }
        await commit([:], beside: looks, isReview: true, prunes: includingFleet)
    }

    /// Takes findings from outside the schedule. A probe of `hosts` then picks up what was stored for them.
    func take(_ findings: [Finding], scope: String, reprobing hosts: [String]) async {
        for index in endpoints.indices where hosts.contains(endpoints[index].host.name) {
            schedule.hasten(index, to: 0)
        }
        await commit([:], beside: [setup.look(scope, findings, at: Date())])
    }

    private func commit(
        _ results: [Int: JudgedEndpoint], beside looks: [ScopeFindings], isReview: Bool = false, prunes: Bool = false
    ) async {
        let earlier = lastCommit
        lastCommit = Task {
            await earlier?.value
            if !isRetired { await store(results, beside: looks, isReview: isReview, prunes: prunes) }
        }
        await lastCommit?.value
    }

    private func store(_ results: [Int: JudgedEndpoint], beside others: [ScopeFindings], isReview: Bool, prunes: Bool)
        async
    {
        let fresh = board.contents.withLock { contents in
            let fresh = results.filter { $0.value.sequence > contents.standings[$0.key].assessment.sequence }.sorted {
                $0.key < $1.key
            }
            if massFinding != nil || fresh.contains(where: \.value.isFailing) {
                let latest = Dictionary(uniqueKeysWithValues: fresh.map { ($0.key, $0.value) })
                massFinding = massFailure(
                    in: contents.standings.enumerated().map { latest[$0] ?? $1.assessment }.filter { !$0.isPending })
            }
            return fresh
        }
        let (time, assessments, isMass) = (Date(), fresh.map(\.value), massFinding != nil)
        let isStarting = fresh.isEmpty && board.contents.withLock { $0.standings.first?.assessment.isPending == true }
        let looks =
            others
            + (isStarting
                ? []
                : [setup.look(ScopeFindings.monitorScope, [massFinding, behindFinding].compactMap(\.self), at: time)])
        let outcome = await offPool { [board, routes, endpoints] in
            Result { () throws(InputError) in
                try board.store.settle { state throws(InputError) in
                    let round = try state.settle(
                        assessments, beside: looks, watched: prunes ? endpoints.map(\.name) : nil,
                        isMassFailure: isMass, routes: routes, at: time)
                    if isReview { try state.remind(routes, at: time) }
                    return round
                }
            }
        }
        let round = try? outcome.get()
        note(board.store.trouble)
        board.contents.withLock { contents in
            for (index, assessment) in fresh {
                var standing = EndpointStatus(assessment, after: contents.standings[index])
                standing.findings = round?.findings[assessment.endpoint.name] ?? assessment.standingFindings(with: [])
                standing.keepWhatLiesAhead(from: contents.standings[index])
                contents.standings[index] = standing
            }
            for look in looks { contents.general[look.scope] = look.findings }
            contents.probes += fresh.count
        }
        if let round { log(round) }
    }

    private var behindFinding: Finding? {
        guard case let count = overdue, count > 0 else { return nil }
        return Finding(
            .monitorBehind, cause: "", "pinwatch has fallen behind, so its verdicts are stale.",
            detail: "\(count) of \(endpoints.count) endpoints are overdue.",
            fix: "Lengthen `interval`, or give the daemon more processor time or open files.")
    }

    private func note(_ error: InputError?) {
        guard error != stateError else { return }
        log(error.map { "\($0); alerts are kept in memory meanwhile" } ?? "the state file can be written again")
        board.contents.withLock { contents in
            contents.errors = contents.errors.filter { $0 != stateError } + [error].compactMap(\.self)
        }
        stateError = error
    }
}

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

/// Owns the daemon's work for one loaded config: probes what is due, commits rounds and publishes their results.
/// A reload makes a new one.
actor Watcher {
    /// Seconds between probes of a server that is given time to take up a renewal.
    private static let deploymentPoll: Double = 2

    /// A round of more endpoints than this frees enough memory to be worth giving back to the system.
    private static let largestUsualRound: Int = 1000

    private let loaded: LoadedConfig
    private let catalog: ReleaseCatalog
    private let observer: Observer
    private let queues: [AlertQueue]
    private let store: SnapshotStore
    private let log: Log
    private let endpoints: [Endpoint]
    private var schedule: Schedule
    private var disk: DiskWatch
    /// A listing of the cluster that `disk` has yet to take up.
    private var listing: ClusterListing?
    private let wideSweep: Locked<Int?> = Locked(nil)
    private var isRetired: Bool = false
    private var isMassFailure: Bool = false
    private var isReviewPutOff: Bool = false
    /// Commits follow one another, although each waits for the state file.
    private var lastCommit: Task<Void, Never>?

    init(
        loaded: LoadedConfig, catalog: ReleaseCatalog, endpoints: [Endpoint], observer: Observer, queues: [AlertQueue],
        admission: Admission?, store: SnapshotStore, log: Log
    ) {
        self.loaded = loaded
        self.catalog = catalog
        self.endpoints = endpoints
        self.observer = observer
        self.queues = queues
        self.store = store
        self.log = log
        schedule = Schedule(count: endpoints.count, interval: loaded.config.daemon.interval, now: steadySeconds())
        let disk = DiskWatch(loaded: loaded, endpoints: endpoints)
        self.disk = disk
        let time = Date()
        let pending = evaluate(
            Survey(.batch, endpoints: endpoints.map { EndpointEvidence(pending: $0, at: time) }), catalog: catalog,
            at: time
        )
        let review = evaluate(appsOf: catalog, searched: [], gaps: disk.gaps, at: time)
        store.snapshot.withLock { snapshot in
            snapshot.loaded = loaded
            snapshot.catalog = catalog
            snapshot.observer = observer
            snapshot.queues = queues
            snapshot.admission = admission
            snapshot.savedPins = nil
            if loaded.config.machines == nil {
                snapshot.machines = nil
                snapshot.general = snapshot.general.filter { !$0.key.isOfMachines }
            }
            snapshot.statuses = pending.endpoints.map { EndpointStatus($0) }
            snapshot.positions = Dictionary(grouping: endpoints.indices) { endpoints[$0].host }
            snapshot.files = disk.files(at: 0)
            snapshot.general[.catalog] = catalog.awaitsKeys && !endpoints.isEmpty ? nil : review.general[0]
        }
    }

    /// Results that arrive after this are dropped.
    func retire() async {
        isRetired = true
        await lastCommit?.value
    }

    /// Every endpoint has been probed, and none is overdue.
    var isKeepingUp: Bool { overdue == 0 && !store.snapshot.withLock { $0.isStarting } }

    private var overdue: Int { schedule.overdue(at: steadySeconds(), grace: 4 * loaded.options.timeout + 5) }

    func startDueProbes() {
        guard wideSweep.withLock({ $0 == nil }) else { return }
        for index in store.snapshot.withLock({ exchange(&$0.wantedProbes, with: []) }) where index < endpoints.count {
            schedule.hasten(index, to: 0)
        }
        let indices = schedule.take(at: steadySeconds())
        guard !indices.isEmpty else { return }
        let earlier = store.snapshot.withLock { snapshot in indices.map { snapshot.statuses[$0].evidence } }
        let files = disk.files(at: steadySeconds())
        Task { [endpoints, isMassFailure, store] in
            let start = await offPool { store.state.read { Round.Start($0, endpoints: endpoints) } }
            var sweep = Sweep(
                observer: observer, catalog: catalog, files: files, faultyAddresses: start.faultyAddresses,
                wideSweep: wideSweep, statuses: { store.now.statuses }, endpoints: endpoints)
            await sweep.run(indices, earlier: earlier, wasMassFailure: isMassFailure)
            let results = sweep.results
            let hasNewHits = zip(indices, earlier).contains {
                results[$0]?.files.keyHits.count != $1.files.keyHits.count
            }
            if results.count > Watcher.largestUsualRound { Tuning.trimHeap() }
            await inTurn { watcher in
                await watcher.commitProbes(results, start: start)
                if hasNewHits || watcher.isReviewPutOff { await watcher.commitReview() }
            }
            if results.count > Watcher.largestUsualRound { Tuning.trimHeap() }
            wideSweep.withLock { if $0 == indices[0] { $0 = nil } }
            schedule.finish(indices, at: steadySeconds())
            for (index, seen) in results where awaitsDeployment(seen) {
                schedule.hasten(index, to: steadySeconds() + Watcher.deploymentPoll)
            }
        }
    }

    /// Probes at once what a changed file bears on. True if the catalog must be loaded again, which calls for a new watcher.
    func noticeFiles() async -> Bool {
        let cluster = listing
        listing = nil
        let (updated, change) = await offPool { [disk] in
            var disk = disk
            let change = disk.look(cluster: cluster)
            return (disk, change)
        }
        let gapsChanged = updated.gaps != disk.gaps
        disk = updated
        for index in change.endpoints { schedule.hasten(index, to: 0) }
        if disk.endSettling(at: steadySeconds()) || !change.endpoints.isEmpty {
            store.snapshot.withLock { [disk] in $0.files = disk.files(at: steadySeconds()) }
        }
        if gapsChanged { Task { await reviewCatalog() } }
        return change.catalog || observer.hasLearntRevocation
    }

    /// Looks at the apps' files, and ends the problems of endpoints that are no longer watched.
    func reviewCatalog() async {
        store.snapshot.withLock { $0.tally.forget(before: Date() - ReportTally.retention) }
        await inTurn { await $0.commitReview() }
    }

    private func commitReview() async {
        let snapshot = store.now
        isReviewPutOff = snapshot.isStarting && catalog.awaitsKeys
        guard !isReviewPutOff else { return }
        let searched = snapshot.statuses.map(\.evidence).filter { !$0.files.keyHits.isEmpty }
        await commit(.apps(searched: searched, gaps: disk.gaps + snapshot.writingGaps))
    }

    /// Looks at the daemon's own health and at failure reports, and queues the reminders that are due.
    func reviewMonitor() async {
        await inTurn { watcher in
            await watcher.commitProbes([:], start: .atCommit, reviewsAll: true)
            guard let settings = watcher.loaded.config.reports else { return }
            let reports = FailureReports(
                watcher.store.now.tally, threshold: settings.threshold, window: settings.window)
            // The counts start afresh with the process, so a surge cannot be seen to end until a whole window has passed.
            let hasWholeWindow = steadySeconds() - watcher.store.started >= settings.window
            await watcher.commit(.news(.failureReports(reports)), mayEndProblems: hasWholeWindow)
        }
    }

    /// Takes the outcome of a poll. A probe of the hosts with news then picks up what was stored for them.
    func take(_ poll: FeedPoll.Outcome, ofFeed position: Int) async {
        for index in endpoints.indices where poll.news[endpoints[index].name]?.isEmpty == false {
            schedule.hasten(index, to: 0)
        }
        await inTurn { await $0.commit(.news(.feed(position, gaps: poll.gaps))) }
    }

    func take(_ machines: MachineSurvey, start: Round.Start) async {
        await inTurn { await $0.commit(.news(.machines(machines)), start: start) }
    }

    /// The next look at the files takes it up.
    func take(_ cluster: ClusterListing?) {
        guard !isRetired else { return }
        listing = cluster
        store.snapshot.withLock { $0.loaded.cluster = cluster }
    }

    /// The server has yet to take up a certificate that has just changed on disk.
    private func awaitsDeployment(_ seen: EndpointEvidence) -> Bool {
        guard seen.files.isSettling else { return false }
        let endpoint = JudgedEndpoint(seen, catalog: catalog, at: seen.time)
        let passed = seen.files.lineages.filter { PendingRenewal(of: $0, at: endpoint)?.isHeldBack != true }
        let onDisk = seen.files.installed.map(\.chain.leaf) + passed.compactMap(\.leaf)
        return onDisk.contains { !seen.addresses(notServing: $0).isEmpty }
    }

    private func inTurn(_ work: @escaping @Sendable (isolated Watcher) async -> Void) async {
        let earlier = lastCommit
        lastCommit = Task {
            await earlier?.value
            if !isRetired { await work(self) }
        }
        await lastCommit?.value
    }

    /// A result that began before the one in the snapshot is dropped.
    private func commitProbes(_ results: [Int: EndpointEvidence], start: Round.Start, reviewsAll: Bool = false) async {
        var survey = Survey(.batch, endpoints: [])
        let indices = store.snapshot.withLock { snapshot in
            let fresh = results.filter { $0.value.sequence > snapshot.statuses[$0.key].evidence.sequence }
            let indices = fresh.keys.sorted()
            let others = snapshot.statuses.indices.lazy.filter { fresh[$0] == nil }.map {
                [statuses = snapshot.statuses] in statuses[$0].evidence
            }
            survey.endpoints = indices.compactMap { fresh[$0] }
            survey.renewedElsewhere = Set(
                survey.endpoints.map(\.endpoint.name).filter { snapshot.machines?.renewals(of: $0).isEmpty == false })
            // An open mass failure from before this watcher began is not in `isMassFailure`, and rests on the gap.
            let isStarting = snapshot.isStarting
            if isStarting || isMassFailure || fresh.values.contains(where: { $0.isFailing(in: catalog) }) {
                survey.others = Array(others)
            }
            if survey.others.contains(where: \.isPending) { survey.gaps.append(Gap(.notProbedYet)) }
            survey.gaps += [snapshot.reloadGap].compactMap(\.self) + snapshot.listenerGaps
            return indices
        }
        if case let count = overdue, count > 0 {
            survey.gaps.append(Gap(.behind(overdue: count, total: endpoints.count)))
        }
        let evaluation = await commit(
            .survey(survey), positions: indices, start: start, reviewsAll: reviewsAll)
        isMassFailure = evaluation.general.contains { $0.findings.contains { $0.code == .massFailure } }
    }

    /// `positions` are those of a survey's endpoints.
    @discardableResult
    private func commit(
        _ input: Round.Input, positions: [Int] = [], start: Round.Start = .atCommit,
        reviewsAll: Bool = false, mayEndProblems: Bool = true
    ) async -> Evaluation {
        var round = Round(input, catalog: catalog, config: loaded.config, start: start, at: Date())
        round.reviewsAll = reviewsAll
        round.mayEndProblems = mayEndProblems
        let outcome = await offPool { [store, queues, round] in
            do throws(InputError) { return try round.commit(to: store.state, queues: queues) } catch {
                return Round.Outcome(evaluation: round.evaluateAlone(), trouble: Gap(.unreadable(.stateFile, error)))
            }
        }
        let evaluation = outcome.evaluation
        let isLarge = positions.count > Watcher.largestUsualRound
        if isLarge { Tuning.trimHeap() }
        let earlierTrouble = store.snapshot.withLock { snapshot in
            if let machines = evaluation.machines {
                snapshot.machines = machines
                snapshot.general = snapshot.general.filter { !$0.key.isOfMachines }
            }
            for part in evaluation.general { snapshot.general[part.scope] = part }
            defer { snapshot.stateTrouble = outcome.trouble }
            return snapshot.stateTrouble
        }
        for (index, result) in zip(positions, evaluation.endpoints) {
            publish(result.dated(outcome.changes.since), at: index)
        }
        store.snapshot.withLock { $0.probes += positions.count }
        log(stateTrouble: outcome.trouble, after: earlierTrouble)
        for channel in outcome.stranded { log(Notifier.describe(stranded: channel)) }
        if isLarge { Tuning.trimHeap() }
        log(outcome.changes, in: evaluation)
        return evaluation
    }

    /// One at a time, so that a large round never holds both the old and the new status of every endpoint.
    private func publish(_ result: EndpointResult, at index: Int) {
        let earlier = store.snapshot.withLock { $0.statuses[index] }
        let status = EndpointStatus(result, lastSuccess: earlier.lastSuccess, outlook: earlier.outlook)
        store.snapshot.withLock { $0.statuses[index] = status }
    }
}

extension ReleaseCatalog {
    /// Whether a package with no pins in its files has them in its code shows only once the endpoints' keys are known.
    fileprivate var awaitsKeys: Bool {
        releases.contains { $0.packages.contains { $0.isTree != true } && !$0.filesWithoutPins.isEmpty }
    }
}

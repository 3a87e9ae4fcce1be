import Config
import FoundationEssentials
import Loading
import Machines
import Monitor
import Planning
import System

/// The daemon's slow requests to outside services. Each runs by itself, and never twice at once.
actor FeedPoller {
    private enum Job: Hashable {
        case remoteSets, centres, cluster, machines, metricsFile
        case feed(Int)
    }

    /// Other machines are read at least this often, in seconds.
    private static let machinePeriod: Double = 60

    private var centresHaveChanged: Bool = false
    private var busy: Set<Job> = []
    private var nextTimes: [Job: Double] = [:]
    private var fetched: RemoteSets?

    /// The remote pin sets as last fetched, once.
    func takeRemoteSets() -> RemoteSets? {
        defer { fetched = nil }
        return fetched
    }

    /// True once for each change in what `releases_from` fetches.
    func takeCentreChange() -> Bool {
        defer { centresHaveChanged = false }
        return centresHaveChanged
    }

    /// A new config's jobs are due at once.
    func forgetSchedule() { nextTimes = [:] }

    func startDueJobs(for loaded: LoadedConfig, watcher: Watcher, store: SnapshotStore) {
        let interval = loaded.config.daemon.interval
        if !loaded.config.centres.isEmpty {
            start(.centres, every: interval) {
                await self.note(centreChange: await offPool { loaded.centresHaveChanged() })
            }
        }
        if !store.isStateless { startReports(for: loaded, watcher: watcher, store: store) }
        start(.remoteSets, every: loaded.config.daemon.interval) { await self.keep(RemoteSets.fetch(for: loaded)) }
        guard !loaded.config.feeds.isEmpty, !store.snapshot.withLock({ $0.isStarting }) else { return }
        for (position, entry) in loaded.config.feeds.enumerated() {
            start(.feed(position), every: entry.interval) {
                let seen = store.now
                let poll = FeedPoll(
                    entry, catalog: seen.catalog, environment: loaded.options.environment, store: store.state)
                let evidence = seen.statuses.map(\.evidence)
                await watcher.take(await offPool { poll.run(for: evidence) }, ofFeed: position)
            }
        }
    }

    /// The jobs that only a daemon with a schedule has.
    private func startReports(for loaded: LoadedConfig, watcher: Watcher, store: SnapshotStore) {
        let interval = loaded.config.daemon.interval
        if loaded.config.cluster != nil {
            start(.cluster, every: interval) { await watcher.take(await loaded.listingCluster().cluster) }
        }
        if loaded.config.machines != nil {
            start(.machines, every: min(interval, FeedPoller.machinePeriod)) {
                let (start, survey) = await offPool {
                    (
                        store.state.read { Round.Start($0, endpoints: []) },
                        MachineReader(loaded)?.survey(after: store.now.machines, grace: interval)
                    )
                }
                if let survey { await watcher.take(survey, start: start) }
            }
        }
        if loaded.config.metricsFile != nil, !store.snapshot.withLock({ $0.isStarting }) {
            start(.metricsFile, every: interval) {
                guard await watcher.isKeepingUp else { return }
                let gaps = await offPool {
                    MetricsFile(store.now.loaded, store: store.state)?.write(store.overview())
                        ?? []
                }
                store.snapshot.withLock { $0.writingGaps = gaps }
            }
        }
    }

    private func note(centreChange: Bool) { centresHaveChanged = centresHaveChanged || centreChange }
    private func keep(_ remote: RemoteSets) { fetched = remote }

    private func start(_ job: Job, every period: Double, _ work: @escaping @Sendable () async -> Void) {
        guard steadySeconds() >= nextTimes[job, default: 0], busy.insert(job).inserted else { return }
        Task {
            await work()
            busy.remove(job)
            nextTimes[job] = steadySeconds() + period
        }
    }
}

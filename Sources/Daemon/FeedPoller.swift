import Config
import Loading
import Planning
import System
import UseCases

/// The daemon's slow requests to outside services. Each runs by itself, and never twice at once.
actor FeedPoller {
    private enum Job: Hashable {
        case remoteSets
        case feed(Int)
    }

    private var busy: Set<Job> = []
    private var nextTimes: [Job: Double] = [:]
    private var fetched: RemoteSets?

    /// The remote pin sets as last fetched, once.
    func takeRemoteSets() -> RemoteSets? {
        defer { fetched = nil }
        return fetched
    }

    func startDueJobs(for loaded: LoadedConfig, watcher: Watcher, store: SnapshotStore) {
        start(.remoteSets, every: loaded.config.daemon.interval) { await self.keep(RemoteSets.fetch(for: loaded)) }
        guard !loaded.config.feeds.isEmpty, !store.snapshot.withLock({ $0.isStarting }) else { return }
        for (position, entry) in loaded.config.feeds.enumerated() {
            start(.feed(position), every: entry.interval) {
                let seen = store.now
                let poll = FeedPoll(
                    entry, fleet: seen.fleet, environment: loaded.options.environment, store: store.state)
                let evidence = seen.statuses.map(\.evidence)
                await watcher.take(await offPool { poll.run(for: evidence) }, ofFeed: position)
            }
        }
    }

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

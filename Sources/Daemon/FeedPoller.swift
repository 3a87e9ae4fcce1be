import Config
import Monitor
import OSSupport
import PinCore

/// The daemon's slow errands to outside services. Each runs by itself, and never twice at once.
actor FeedPoller {
    private var busy: Set<String> = []
    private var nextTimes: [String: Double] = [:]
    private var fetched: RemotePins?

    /// The remote pin sets as last fetched, once.
    func takeRemotePins() -> RemotePins? {
        defer { fetched = nil }
        return fetched
    }

    /// `setup` is without its remote sets.
    func start(for setup: LoadedConfig, watcher: Watcher, board: SnapshotStore, log: Log) {
        errand("remote", every: setup.config.daemon.interval) { await self.keep(try? await setup.fetchRemotePins()) }
        guard !setup.config.feeds.isEmpty,
            board.contents.withLock({ !$0.standings.contains(where: \.assessment.isPending) })
        else { return }
        for (index, entry) in setup.config.feeds.enumerated() {
            errand("ct \(index)", every: entry.interval) {
                let seen = board.now
                do {
                    let result = try await offPool {
                        Result {
                            try seen.setup.poll(entry, for: seen.standings.map(\.assessment), store: board.store)
                        }
                    }.get()
                    await watcher.take(result.outages, scope: "ct \(index)", reprobing: result.news.compactMap(\.host))
                } catch {
                    log("\(entry.kind) was not polled: \(error)")
                }
            }
        }
    }

    private func keep(_ remote: RemotePins?) { fetched = remote }

    private func errand(_ name: String, every period: Double, _ work: @escaping @Sendable () async -> Void) {
        guard steadySeconds() >= nextTimes[name, default: 0], busy.insert(name).inserted else { return }
        Task {
            await work()
            busy.remove(name)
            nextTimes[name] = steadySeconds() + period
        }
    }
}

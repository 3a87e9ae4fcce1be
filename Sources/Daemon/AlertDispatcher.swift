import Alerting
import Channels
import Monitor
import System

/// Keeps each channel's outbox moving. Every channel has its own thread and its own back-off, so a dead one delays
/// no other.
actor AlertDispatcher {
    private struct Line {
        var isBusy: Bool = false
        var failures: Int = 0
        var nextTry: Double = 0
        var nextRefresh: Double = 0
    }

    /// Seconds. A receiver that is back must not wait long for an outage.
    private static let longestWait: Double = 60

    private let store: FallbackStore
    private let log: Log
    private var lines: [String: Line] = [:]

    init(store: FallbackStore, log: Log) {
        self.store = store
        self.log = log
    }

    var isIdle: Bool { !lines.values.contains(where: \.isBusy) }

    /// Starts every sender that is free and has waited out its last failure.
    func dispatch(_ senders: [ChannelSender], refreshEvery period: Double) {
        let now = steadySeconds()
        for sender in senders {
            var line = lines[sender.queue.name] ?? Line()
            guard !line.isBusy, now >= line.nextTry else { continue }
            let refreshes = now >= line.nextRefresh || line.failures > 0
            if refreshes { line.nextRefresh = now + period }
            line.isBusy = true
            lines[sender.queue.name] = line
            Task { [store] in
                let problems = await offPool {
                    store.read { sender.hasWork(in: $0, refreshes: refreshes) }
                        ? sender.drain(store, refreshes: refreshes) : []
                }
                let retryable = problems.last.flatMap { $0.isFinal ? nil : $0 }
                for problem in problems where problem.isFinal { log(sender.describe(problem)) }
                finish(sender.queue.name, failure: retryable.map(sender.describe), atLeast: retryable?.retryAfter ?? 0)
            }
        }
    }

    /// The wait doubles from a second to a minute, with jitter, and is never less than the service asked for.
    private func finish(_ channel: String, failure: String?, atLeast asked: Double) {
        var line = lines[channel] ?? Line()
        if let failure, line.failures == 0 { log(failure + "; it will be tried again") }
        if failure == nil, line.failures > 0 { log("the channel \(channel) takes alerts again") }
        line.isBusy = false
        line.failures = failure == nil ? 0 : line.failures + 1
        let wait =
            min(AlertDispatcher.longestWait, Double(1 << min(9, max(0, line.failures - 1)))) * .random(in: 0.75...1.25)
        line.nextTry = failure == nil ? 0 : steadySeconds() + max(wait, asked)
        lines[channel] = line
    }
}

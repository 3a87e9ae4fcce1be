import Glibc
import Synchronization

/// The signals that steer a daemon. A handler only sets a flag, which the daemon's loop takes.
package enum Signals {
    private static let stop: Atomic<Bool> = Atomic(false)
    private static let reload: Atomic<Bool> = Atomic(false)

    package static func catchAll() {
        // Reading the flags here keeps their first use out of a handler.
        _ = (wantsStop, takeReload())
        for number in [SIGTERM, SIGINT] { signal(number) { _ in Signals.stop.store(true, ordering: .relaxed) } }
        signal(SIGHUP) { _ in Signals.reload.store(true, ordering: .relaxed) }
    }

    /// Runs `body` with SIGINT, SIGTERM and SIGHUP only setting `wantsStop`, so that it can clean up.
    package static func deferringStop<Value, Problem>(_ body: () async throws(Problem) -> Value) async throws(Problem)
        -> Value
    {
        _ = wantsStop
        let numbers = [SIGTERM, SIGINT, SIGHUP]
        let earlier = numbers.map { signal($0) { _ in Signals.stop.store(true, ordering: .relaxed) } }
        defer { for (number, handler) in zip(numbers, earlier) { signal(number, handler) } }
        return try await body()
    }

    package static var wantsStop: Bool { stop.load(ordering: .relaxed) }
    package static func takeReload() -> Bool { reload.exchange(false, ordering: .relaxed) }
}

import System

/// The work that the threads of one call share.
final class Batch: Sendable {
    private struct State {
        var next: Int = 0
        var done: Int = 0
        var results: [ProbeResult]
    }

    private let endpoints: [ProbeTarget]
    private let progress: @Sendable (Int) -> Void
    private let state: Locked<State>

    init(endpoints: [ProbeTarget], progress: @escaping @Sendable (Int) -> Void) {
        self.endpoints = endpoints
        self.progress = progress
        state = Locked(State(results: endpoints.map { _ in ProbeResult() }))
    }

    var results: [ProbeResult] { state.withLock { $0.results } }
    var hasWaiting: Bool { state.withLock { $0.next < endpoints.count } }

    func take() -> (index: Int, target: ProbeTarget)? {
        state.withLock { state in
            guard state.next < endpoints.count else { return nil }
            state.next += 1
            return (state.next - 1, endpoints[state.next - 1])
        }
    }

    func finish(_ index: Int, with result: ProbeResult) {
        state.withLock { state in
            state.results[index] = result
            state.done += 1
            progress(state.done)
        }
    }
}

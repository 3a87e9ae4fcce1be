import OSSupport
import PinCore

/// What one address served for one type of key, or why it served nothing.
package struct Served: Sendable {
    /// Nil if the name did not resolve.
    package let address: String?
    /// DER certificates, leaf first.
    package var certificates: [[UInt8]] = []
    package var error: String?
    package var proxy: String?
}

package struct ProbeResult: Sendable {
    /// Never empty.
    package var served: [Served] = []
    /// Addresses of a family that this machine has no route for.
    package var skipped: [String] = []
}

/// Fetches the chains that hosts serve, thousands at once on a few threads.
package struct Prober: Sendable {
    /// Seconds for one address: name lookup, proxy and every handshake.
    package var timeout: Double
    let proxy: Proxy?
    /// Name servers to ask instead of the system's.
    let nameServers: [HostPort]

    package init(timeout: Double, proxy: Proxy? = nil, nameServers: [HostPort] = []) {
        self.timeout = timeout
        self.proxy = proxy
        self.nameServers = nameServers
    }

    /// One result for each endpoint, in order. `progress` gets the number done, from any thread.
    package func probe(_ endpoints: [Endpoint], progress: @escaping @Sendable (Int) -> Void = { _ in }) async
        -> [ProbeResult]
    {
        let batch = Batch(endpoints: endpoints, progress: progress)
        await withTaskGroup { group in
            for _ in 0..<min(ThisProcess.cores, 4, (endpoints.count + 63) / 64) {
                group.addTask { await offPool { EventLoop(prober: self, batch: batch).run() } }
            }
        }
        return batch.results
    }
}

/// The work that the threads of one call share.
final class Batch: Sendable {
    private struct State {
        var next: Int = 0
        var done: Int = 0
        var results: [ProbeResult]
    }

    private let endpoints: [Endpoint]
    private let progress: @Sendable (Int) -> Void
    private let state: Locked<State>

    init(endpoints: [Endpoint], progress: @escaping @Sendable (Int) -> Void) {
        self.endpoints = endpoints
        self.progress = progress
        state = Locked(State(results: endpoints.map { _ in ProbeResult() }))
    }

    var results: [ProbeResult] { state.withLock { $0.results } }
    var hasWaiting: Bool { state.withLock { $0.next < endpoints.count } }

    func take() -> (index: Int, endpoint: Endpoint)? {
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

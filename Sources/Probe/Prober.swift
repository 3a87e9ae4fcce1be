import Model
import PKI
import Support
import System

/// What one address served for one type of key, or why it served nothing.
package struct Served: Sendable {
    /// Nil if the name did not resolve.
    package let address: String?
    package var chain: Chain?
    package var failure: Observation.Failure?
    package var proxy: String?
    package var limits: HandshakeLimits = []
    package var negotiated: [Negotiated] = []
    package var staple: StapleFault?
}

/// An endpoint, with what earlier probes have found of it.
package struct ProbeTarget: Sendable {
    let endpoint: Endpoint
    /// Counts its probes.
    let turn: Int
    let memory: AddressMemory

    package init(_ endpoint: Endpoint, turn: Int, memory: AddressMemory) {
        self.endpoint = endpoint
        self.turn = turn
        self.memory = memory
    }
}

package struct ProbeResult: Sendable {
    /// Never empty.
    package var served: [Served] = []
    /// Addresses of a family that this machine has no route for.
    package var skipped: [String] = []
    /// The names that its CNAMEs lead through.
    package var aliases: [String] = []
}

/// Fetches the chains that hosts serve, thousands at once on a few threads.
package struct Prober: Sendable {
    /// Seconds for one address: name lookup, proxy and every handshake. Each further sample has as long again.
    package var timeout: Double
    let proxy: Proxy?
    /// Name servers to ask instead of the system's.
    let nameServers: [HostPort]
    let reader: ChainReader
    let needs: ProbeNeeds

    /// It takes over `builder`, which nobody else may use afterwards.
    package init(builder: ChainBuilder, timeout: Double, proxy: Proxy?, nameServers: [HostPort], needs: ProbeNeeds) {
        self.needs = needs
        reader = ChainReader(builder)
        self.timeout = timeout
        self.proxy = proxy
        self.nameServers = nameServers
    }

    /// One result for each endpoint, in order. `progress` gets the number done, from any thread. It blocks.
    package func probe(_ endpoints: [ProbeTarget], progress: @escaping @Sendable (Int) -> Void = { _ in })
        -> [ProbeResult]
    {
        let batch = Batch(endpoints: endpoints, progress: progress)
        let threads = (endpoints.count + 63) / 64
        inParallel(threads > 1 ? min(ThisProcess.cores, 4, threads) : 1) { EventLoop(prober: self, batch: batch).run() }
        return batch.results
    }
}

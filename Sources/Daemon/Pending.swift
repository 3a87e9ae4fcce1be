import Monitor
import PinCore

extension JudgedEndpoint {
    private static let pending: String = "not probed yet"

    /// The stand-in for an endpoint before its first probe, whose outcomes are unknown.
    init(pending endpoint: Endpoint, setup: LoadedConfig) {
        let observation = Observation(endpoint: endpoint.name, address: nil, chain: nil, error: JudgedEndpoint.pending)
        self.init(endpoint, observations: [observation], fleet: setup.fleet, at: setup.options.time)
    }

    var isPending: Bool { observations.first?.observation.error == JudgedEndpoint.pending }
}

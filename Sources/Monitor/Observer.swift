import FoundationEssentials
import PinCore
import Probe

/// Probes endpoints and judges what they serve.
package actor Observer {
    private let fleet: Fleet
    private let prober: Prober
    private var batches: Int = 0
    package init(_ setup: LoadedConfig) throws {
        fleet = setup.fleet
        prober = Prober(
            builder: try setup.chainBuilder(),
            timeout: setup.options.timeout, proxy: try Proxy(environment: setup.options.environment),
            nameServers: setup.options.nameServers)
    }

    /// Judges as of `time`, or as of the moment the probes end.
    package func assess(
        _ endpoints: [Endpoint], files: [HostPort: EndpointFiles] = [:], at time: Date? = nil, timeout: Double? = nil,
        progress: @escaping @Sendable (Int) -> Void = { _ in }
    ) async -> [JudgedEndpoint] {
        var prober = prober
        prober.timeout = timeout ?? prober.timeout
        batches += 1
        let sequence = batches
        let results = await prober.probe(endpoints, progress: progress)
        let time = time ?? Date()

        return zip(endpoints, results).map { endpoint, result in
            let observations = result.served.map {
                Observation(
                    endpoint: endpoint.name, address: $0.address, chain: $0.chain, error: $0.error, proxy: $0.proxy)
            }
            var assessment = JudgedEndpoint(
                endpoint, observations: observations, skipped: result.skipped,
                files: files[endpoint.name] ?? EndpointFiles(), fleet: fleet, at: time)
            assessment.sequence = sequence
            return assessment
        }
    }
}

import FoundationEssentials
import PKI
import PinCore
import Probe

/// Probes endpoints and judges what they serve.
package actor Observer {
    private static let mostRemembered: Int = 2 * Limits.endpoints

    private let fleet: Fleet
    private let prober: Prober
    private var batches: Int = 0
    private let builder: ChainBuilder
    /// Chains by their served bytes. Nothing in a `Chain` depends on the host or the time.
    private var chains: [[[UInt8]]: Chain] = [:]

    package init(_ setup: Setup) throws {
        fleet = setup.fleet
        builder = try setup.chainBuilder()
        prober = Prober(
            timeout: setup.options.timeout, proxy: try Proxy(environment: setup.options.environment),
            nameServers: setup.options.nameServers)
    }

    /// Judges as of `time`, or as of the moment the probes end.
    package func assess(
        _ endpoints: [Endpoint], files: [HostPort: EndpointFiles] = [:], at time: Date? = nil, timeout: Double? = nil,
        progress: @escaping @Sendable (Int) -> Void = { _ in }
    ) async -> [Assessment] {
        var prober = prober
        prober.timeout = timeout ?? prober.timeout
        batches += 1
        let sequence = batches
        let results = await prober.probe(endpoints, progress: progress)
        let time = time ?? Date()
        if chains.count > Observer.mostRemembered { chains = [:] }
        return zip(endpoints, results).map { endpoint, result in
            let observations = result.served.map { observation(of: endpoint.name, served: $0) }
            var assessment = Assessment(
                endpoint, observations: observations, skipped: result.skipped,
                files: files[endpoint.name] ?? EndpointFiles(), fleet: fleet, at: time)
            assessment.sequence = sequence
            return assessment
        }
    }

    private func observation(of endpoint: HostPort, served: Served) -> Observation {
        var chain = chains[served.certificates]
        var problem = served.error
        if chain == nil, problem == nil {
            do {
                chain = try builder.chain(from: served.certificates)
                chains[served.certificates] = chain
            } catch {
                problem = error.description
            }
        }
        return Observation(
            endpoint: endpoint, address: served.address, chain: chain, error: problem, proxy: served.proxy)
    }
}

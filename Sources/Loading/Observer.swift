import FoundationEssentials
import Model
import Probe
import Support
import Verdicts

package typealias Progress = @Sendable (_ done: Int, _ total: Int) -> Void

/// Probes endpoints for what they serve.
package actor Observer {
    private let prober: Prober
    private var batches: Int = 0

    package init(_ loaded: LoadedConfig) throws {
        let options = loaded.options
        prober = Prober(
            builder: try loaded.chainBuilder(), timeout: options.timeout,
            proxy: try Proxy(environment: options.environment),
            nameServers: options.nameServers)
    }

    /// Reads the endpoints' files and probes them, once.
    package static func survey(
        _ endpoints: [Endpoint], with loaded: LoadedConfig, progress: @escaping Progress = { _, _ in }
    ) async throws -> [EndpointEvidence] {
        guard endpoints.count <= Limits.endpoints else {
            throw Failure.usage("\(endpoints.count) endpoints are over the limit of \(Limits.endpoints)")
        }
        let files = try DiskSurvey.files(of: endpoints, with: loaded)
        return try await Observer(loaded).observe(endpoints, files: files) { progress($0, endpoints.count) }
    }

    package func observe(
        _ endpoints: [Endpoint], files: [HostPort: EndpointFiles] = [:], timeout: Double? = nil,
        progress: @escaping @Sendable (Int) -> Void = { _ in }
    ) async -> [EndpointEvidence] {
        var prober = prober
        prober.timeout = timeout ?? prober.timeout
        batches += 1
        let sequence = batches
        let results = await prober.probe(endpoints, progress: progress)
        let time = Date()
        return zip(endpoints, results).map { endpoint, result in
            let observations = result.served.map {
                Observation(
                    endpoint: endpoint.name, address: $0.address, chain: $0.chain, failure: $0.failure, proxy: $0.proxy)
            }
            var evidence = EndpointEvidence(
                endpoint, observations: observations, files: files[endpoint.name] ?? EndpointFiles(), at: time)
            evidence.skippedAddresses = result.skipped
            evidence.sequence = sequence
            return evidence
        }
    }
}

extension EndpointEvidence {
    /// An address failed, and there is no lockout, which must be told on first sight.
    package func needsConfirming(in fleet: Fleet) -> Bool {
        observations.contains { $0.chain == nil }
            && JudgedEndpoint(self, fleet: fleet, at: time).chains.allSatisfy(\.verdicts.lockedOut.isEmpty)
    }
}

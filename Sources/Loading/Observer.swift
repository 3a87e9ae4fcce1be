import FoundationEssentials
import Model
import Probe
import Support
import System
import Verdicts

package typealias Progress = @Sendable (_ done: Int, _ total: Int) -> Void

/// Probes endpoints for what they serve.
package actor Observer {
    private let prober: Prober
    private let searcher: KeySearcher
    private var batches: Int = 0

    package init(_ loaded: LoadedConfig) throws {
        let options = loaded.options
        searcher = loaded.keySearcher
        prober = Prober(
            builder: try loaded.chainBuilder(), timeout: options.timeout,
            proxy: try Proxy(environment: options.environment),
            nameServers: options.nameServers)
    }

    /// Reads the endpoints' files and probes them, once.
    package static func survey(
        _ endpoints: [Endpoint], with loaded: LoadedConfig, also former: [HostPort: [String]] = [:],
        progress: @escaping Progress = { _, _ in }
    ) async throws -> [EndpointEvidence] {
        guard endpoints.count <= Limits.endpoints else {
            throw Failure.usage("\(endpoints.count) endpoints are over the limit of \(Limits.endpoints)")
        }
        let files = try DiskSurvey.files(of: endpoints, with: loaded)
        return try await Observer(loaded).observe(endpoints, files: files, also: former) {
            progress($0, endpoints.count)
        }
    }

    /// The addresses in `former` are probed too, whether DNS gives them or not.
    package func observe(
        _ endpoints: [Endpoint], files: [HostPort: EndpointFiles] = [:], also former: [HostPort: [String]] = [:],
        timeout: Double? = nil,
        progress: @escaping @Sendable (Int) -> Void = { _ in }
    ) async -> [EndpointEvidence] {
        var prober = prober
        prober.timeout = timeout ?? prober.timeout
        batches += 1
        let sequence = batches
        let results = await prober.probe(endpoints, progress: progress)
        let time = Date()
        var seen = zip(endpoints, results).map { endpoint, result in
            var evidence = EndpointEvidence(
                endpoint, observations: result.observations(of: endpoint),
                files: files[endpoint.name] ?? EndpointFiles(), at: time)
            evidence.skippedAddresses = result.skipped
            evidence.sequence = sequence
            return evidence
        }

        let detours = (former.isEmpty ? 0..<0 : seen.indices).compactMap { index in
            seen[index].detour(to: former[endpoints[index].name] ?? []).map { (index, $0) }
        }
        for ((index, detour), result) in zip(detours, detours.isEmpty ? [] : await prober.probe(detours.map(\.1))) {
            // An address that has been given to somebody else is as good as gone.
            let answers = result.observations(of: detour).grouped(by: \.address).filter {
                $0.allSatisfy { $0.chain?.leaf.covers(detour.host) == true }
            }
            seen[index].observations += answers.joined()
            seen[index].formerAddresses = detour.connect.map(\.description)
        }
        return searcher.hasPackages ? await offPool { [searcher, seen] in searcher.searched(seen) } : seen
    }
}

extension ProbeResult {
    fileprivate func observations(of endpoint: Endpoint) -> [Observation] {
        served.map {
            Observation(
                endpoint: endpoint.name, address: $0.address, chain: $0.chain, failure: $0.failure, proxy: $0.proxy)
        }
    }
}

extension EndpointEvidence {
    /// The endpoint at those of `addresses` that were not probed. Nil if there are none, or if no address gave a chain.
    fileprivate func detour(to addresses: [String]) -> Endpoint? {
        let listed = Set(observations.compactMap(\.address) + skippedAddresses)
        var detour = endpoint
        detour.connect = addresses.filter { !listed.contains($0) }.compactMap(HostPort.init(listening:))
        return detour.connect.isEmpty || chains.isEmpty ? nil : detour
    }

    /// An address failed, and there is no lockout, which must be told on first sight.
    package func needsConfirming(in fleet: Fleet) -> Bool {
        observations.contains { $0.chain == nil }
            && JudgedEndpoint(self, fleet: fleet, at: time).chains.allSatisfy(\.verdicts.lockedOut.isEmpty)
    }
}

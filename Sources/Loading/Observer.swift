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
    private let state: StateAccess
    private let windows: RenewalWindows?
    private var batches: Int = 0
    /// For each endpoint that it has probed: how often, and what its addresses served.
    private var memories: [HostPort: (turn: Int, addresses: AddressMemory)] = [:]

    /// With `asksAuthorities`, it also asks each certificate's CA for its renewal window.
    package init(_ loaded: LoadedConfig, asksAuthorities: Bool = false) throws {
        windows = asksAuthorities ? RenewalWindows(loaded) : nil
        let options = loaded.options
        searcher = loaded.keySearcher
        state = loaded.state
        prober = Prober(
            builder: try loaded.chainBuilder(), timeout: options.timeout,
            proxy: try Proxy(environment: options.environment),
            nameServers: options.nameServers, needs: loaded.fleet.probeNeeds)
    }

    /// Reads the endpoints' files and probes them, once.
    package static func survey(
        _ endpoints: [Endpoint], with loaded: LoadedConfig, also former: [HostPort: [String]] = [:],
        progress: @escaping Progress = { _, _ in }
    ) async throws -> [EndpointEvidence] {
        guard endpoints.count <= Limits.endpoints else {
            throw Failure.usage("\(endpoints.count) endpoints are over the limit of \(Limits.endpoints)")
        }
        let files = try DiskSurvey.files(of: endpoints, with: await loaded.listingCluster())
        return try await Observer(loaded, asksAuthorities: true).observe(endpoints, files: files, also: former) {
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
        await recall(endpoints.map(\.name))
        let results = await prober.probe(endpoints.map(target), progress: progress)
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
        for ((index, detour), result) in zip(
            detours, detours.isEmpty ? [] : await prober.probe(detours.map { target($0.1) }))
        {
            // An address that has been given to somebody else is as good as gone.
            let answers = result.observations(of: detour).grouped(by: \.address).filter {
                $0.allSatisfy { $0.chain?.leaf.covers(detour.host) == true }
            }
            seen[index].observations += answers.joined()
            seen[index].formerAddresses = detour.connect.map(\.description)
        }
        for evidence in seen {
            memories[evidence.endpoint.name]?.turn &+= 1
            memories[evidence.endpoint.name]?.addresses.see(evidence.observations)
        }
        if let windows,
            seen.contains(where: { own in own.chains.contains { RenewalWindows.directory(of: $0.leaf, in: own) != nil }
            })
        {
            seen = await offPool { [seen] in windows.adding(to: seen) }
        }
        return searcher.hasPackages ? await offPool { [searcher, seen] in searcher.searched(seen) } : seen
    }

    /// Starts from the state file for endpoints that are new to it. With none, only chance can vary the runs.
    private func recall(_ names: [HostPort]) async {
        if memories.count > 2 * Limits.endpoints { memories = [:] }
        let new = names.filter { memories[$0] == nil }
        guard !new.isEmpty else { return }
        let stored = state.path == nil ? nil : await offPool { [state] in state.probeMemory(of: new) }
        let turn = stored?.turn ?? Int.random(in: 0...1)
        for name in new where memories[name] == nil {
            memories[name] = (turn, stored?.addresses[name] ?? AddressMemory())
        }
    }

    private func target(_ endpoint: Endpoint) -> ProbeTarget {
        ProbeTarget(
            endpoint, turn: memories[endpoint.name]?.turn ?? 0,
            memory: memories[endpoint.name]?.addresses ?? AddressMemory())
    }
}

extension ProbeResult {
    fileprivate func observations(of endpoint: Endpoint) -> [Observation] {
        served.map { seen in
            var observation = Observation(
                endpoint: endpoint.name, address: seen.address, chain: seen.chain, failure: seen.failure,
                proxy: seen.proxy)
            observation.limits = seen.limits
            return observation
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

import FoundationEssentials
import Loading
import Model
import Probe
import Support
import System
import Verdicts

package typealias Progress = @Sendable (_ done: Int, _ total: Int) -> Void

/// Probes endpoints for what they serve.
package final class Observer: Sendable {
    private let prober: Prober
    private let catalog: ReleaseCatalog
    private let searcher: KeySearcher
    private let state: StateAccess
    private let windows: RenewalWindows?
    private let lists: RevocationLists?
    private let batches: Locked<Int> = Locked(0)
    /// For each endpoint that it has probed: how often, and what its addresses served.
    private let memories: Locked<[HostPort: (turn: Int, addresses: AddressMemory)]> = Locked([:])

    /// With `asksAuthorities`, it also asks each certificate's CA for its renewal window and its revocation list, and probes `staging`.
    package init(_ loaded: LoadedConfig, asksAuthorities: Bool = false) throws {
        windows = asksAuthorities ? RenewalWindows(loaded) : nil
        lists = asksAuthorities ? RevocationLists(loaded) : nil
        let options = loaded.options
        catalog = loaded.catalog
        searcher = loaded.keySearcher
        state = loaded.state
        prober = Prober(
            builder: try loaded.chainBuilder(), timeout: options.timeout,
            proxy: try Proxy(environment: options.environment),
            nameServers: options.nameServers, needs: loaded.catalog.probeNeeds)
    }

    /// It has stored a revocation of which its catalog knows nothing.
    package var hasLearntRevocation: Bool { lists?.hasStoredNews == true }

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

    /// The addresses in `former` are probed too, whether DNS gives them or not. With `putsOffSamples`, a change is not
    /// followed by samples, and is still one for the next probe.
    package func observe(
        _ endpoints: [Endpoint], files: [HostPort: EndpointFiles] = [:], also former: [HostPort: [String]] = [:],
        timeout: Double? = nil, putsOffSamples: Bool = false, progress: @escaping @Sendable (Int) -> Void = { _ in }
    ) async -> [EndpointEvidence] {
        await offPool {
            self.observeOnThisThread(
                endpoints, files: files, also: former, timeout: timeout, putsOffSamples: putsOffSamples,
                progress: progress)
        }
    }

    /// It blocks.
    package func observeOnThisThread(
        _ endpoints: [Endpoint], files: [HostPort: EndpointFiles], also former: [HostPort: [String]] = [:],
        timeout: Double?, putsOffSamples: Bool = false, progress: @escaping @Sendable (Int) -> Void = { _ in }
    ) -> [EndpointEvidence] {
        func target(_ endpoint: Endpoint) -> ProbeTarget {
            let memory = memories.withLock { $0[endpoint.name] }
            return ProbeTarget(
                endpoint, turn: memory?.turn ?? 0, memory: (putsOffSamples ? nil : memory?.addresses) ?? AddressMemory()
            )
        }
        var prober = prober
        prober.timeout = timeout ?? prober.timeout
        let sequence = batches.withLock { count in
            count += 1
            return count
        }
        recall(endpoints.map(\.name))
        let started = steadySeconds()
        let results = prober.probe(endpoints.map(target), progress: progress)
        let time = Date()
        var seen = zip(endpoints, results).map { endpoint, result in
            let observations = result.observations(of: endpoint)
            let leaves = observations.compactMap(\.chain?.leaf)
            var evidence = EndpointEvidence(
                catalog.sharingBackupKeys(endpoint, on: leaves), observations: observations,
                files: files[endpoint.name]?.related(to: leaves, at: time) ?? EndpointFiles(), at: time)
            evidence.skippedAddresses = result.skipped
            evidence.sequence = sequence
            evidence.likelyProvider = result.likelyProvider
            return evidence
        }

        let detours = (former.isEmpty ? 0..<0 : seen.indices).compactMap { index in
            seen[index].detour(to: former[endpoints[index].name] ?? []).map { (index, $0) }
        }
        for ((index, detour), result) in zip(
            detours, detours.isEmpty ? [] : prober.probe(detours.map { target($0.1) }))
        {
            // An address that has been given to somebody else is as good as gone.
            let answers = result.observations(of: detour).grouped(by: \.address).filter {
                $0.allSatisfy { $0.chain?.leaf.covers(detour.host) == true }
            }
            seen[index].observations += answers.joined()
            seen[index].formerAddresses = detour.connect.map(\.description)
        }
        if windows != nil { addStaged(to: &seen, prober: prober) }
        memories.withLock { memories in
            for evidence in seen {
                memories[evidence.endpoint.name]?.turn &+= 1
                if !putsOffSamples { memories[evidence.endpoint.name]?.addresses.see(evidence.observations) }
            }
        }
        if let windows,
            seen.contains(where: { own in own.chains.contains { RenewalWindows.directory(of: $0.leaf, in: own) != nil }
            })
        {
            seen = windows.adding(to: seen)
        }
        // A caller that sets a time limit, as a scrape does, has no more time for the lists.
        let wait = min(RevocationLists.usualWait, timeout.map { started + $0 - steadySeconds() } ?? .infinity)
        seen = lists?.adding(to: seen, within: wait) ?? seen
        return searcher.hasPackages ? searcher.searched(seen) : seen
    }

    private func addStaged(to seen: inout [EndpointEvidence], prober: Prober) {
        let indices = seen.indices.filter { !seen[$0].endpoint.staging.isEmpty && !seen[$0].endpoint.isRedirected }
        guard !indices.isEmpty else { return }
        let targets = indices.map { index in
            var endpoint = seen[index].endpoint
            endpoint.connect = endpoint.staging
            return ProbeTarget(endpoint, turn: 0, memory: AddressMemory())
        }
        for (index, result) in zip(indices, prober.probe(targets)) {
            seen[index].staged = result.observations(of: seen[index].endpoint)
        }
    }

    /// Starts from the state file for endpoints that are new to it. With none, only chance can vary the runs.
    private func recall(_ names: [HostPort]) {
        let new = memories.withLock { memories in
            if memories.count > 2 * Limits.endpoints { memories = [:] }
            return names.filter { memories[$0] == nil }
        }
        guard !new.isEmpty else { return }
        let stored = state.probeMemory(of: new)
        let turn = stored?.turn ?? Int.random(in: 0...1)
        memories.withLock { memories in
            for name in new where memories[name] == nil {
                memories[name] = (turn, stored?.addresses[name] ?? AddressMemory())
            }
        }
    }
}

extension ProbeResult {
    fileprivate var likelyProvider: Provider.Kind? {
        let named = Provider.Kind.allCases.first { kind in
            aliases.contains { alias in kind.domains.contains { alias.hasSuffix("." + $0) } }
        }
        guard named == nil,
            let address = served.first?.address.flatMap(HostPort.init(listening:)).flatMap({ IPAddress($0.host.name) }),
            !address.isLoopback
        else { return named }
        return Provider.Kind.allCases.first { $0.ranges.contains(where: address.isIn) }
    }
    fileprivate func observations(of endpoint: Endpoint) -> [Observation] {
        served.map { seen in
            var observation = Observation(
                endpoint: endpoint.name, address: seen.address, chain: seen.chain, failure: seen.failure,
                proxy: seen.proxy)
            (observation.limits, observation.negotiated, observation.staple) = (
                seen.limits, seen.negotiated, seen.staple
            )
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
    package func needsConfirming(in catalog: ReleaseCatalog) -> Bool {
        observations.contains { $0.chain == nil }
            && JudgedEndpoint(self, catalog: catalog, at: time).chains.allSatisfy(\.verdicts.lockedOut.isEmpty)
    }
}

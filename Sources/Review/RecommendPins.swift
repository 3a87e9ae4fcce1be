import Loading
import Model
import Planning
import Support
import Surveying
import System
import Verdicts

/// Answers what to pin at one host.
package enum RecommendPins {
    /// `operands` are one live host, or the chains that it serves. `host` is that of chains with several names.
    package static func run(_ operands: [String], host: Host?, renewals: [String], options: Options) async throws
        -> PinRecommendation
    {
        var adjusted = options
        var loaded = try LoadedConfig(options)
        if loaded.catalog.releases.isEmpty, options.devices.isEmpty {
            adjusted.devices = Platform.usualDevices
            loaded = try LoadedConfig(adjusted)
        }
        if let error = loaded.supportFileError { throw error }
        let seen =
            operands.contains(where: ListPins.looksLikeHost)
            ? try await live(operands, renewals: renewals, with: loaded)
            : try offline(operands, host: host, renewals: renewals, with: loaded)
        if let error = seen.files.gaps.lazy.compactMap(\.error).first { throw error }
        return PinRecommendation(at: JudgedEndpoint(seen, catalog: loaded.catalog, at: options.time))
    }

    private static func live(_ operands: [String], renewals: [String], with loaded: LoadedConfig) async throws
        -> EndpointEvidence
    {
        let endpoints = loaded.endpoints(for: [try TypedHost(operands[0])], in: loaded.catalog).map {
            $0.renewed(by: renewals)
        }
        guard operands.count == 1 else { throw Failure.usage("--recommend takes one host, or the files of its chains") }
        var all = try await Observer.survey(endpoints, with: loaded)
        all[0].observations = all.flatMap(\.observations)
        // An address that was not seen may have another chain.
        if let failed = all[0].observations.first(where: { $0.chain == nil }) {
            throw Failure.system(
                "\(failed.endpoint.label)\(failed.address.map { " at \($0)" } ?? ""): \(failed.error ?? "")")
        }
        return all[0]
    }

    private static func offline(_ paths: [String], host: Host?, renewals: [String], with loaded: LoadedConfig) throws
        -> EndpointEvidence
    {
        let builder = try loaded.chainBuilder()
        let chains = try paths.map { try ChainFile(path: $0, options: loaded.options).chain(from: builder) }
        let catalog = loaded.catalog
        let serving =
            host.map { catalog.listedEndpoints(of: $0) + [Endpoint(HostPort($0))] }
            ?? catalog.endpoints(serving: chains[0].leaf)
            + chains[0].leaf.hostNames.compactMap(Host.init(canonical:)).map { Endpoint(HostPort($0)) }
        let named = serving.filter { !$0.host.isStandIn }
        guard
            let endpoint =
                (named.first { !catalog.listedEndpoints(of: $0.host).isEmpty } ?? named.first ?? serving.first)?
                .renewed(by: renewals)
        else {
            throw InputError(file: paths[0], "names no host; give --host")
        }
        let leaves = chains.map(\.leaf)
        let files = try DiskSurvey.files(of: [endpoint], with: loaded)[endpoint.name] ?? EndpointFiles()
        return EndpointEvidence(
            catalog.sharingBackupKeys(endpoint, on: leaves),
            observations: chains.map { Observation(endpoint: endpoint.name, address: nil, chain: $0) },
            files: files.related(to: leaves, at: loaded.options.time), at: loaded.options.time)
    }
}

extension Endpoint {
    /// Unchanged if there are no `paths`.
    fileprivate func renewed(by paths: [String]) -> Endpoint {
        var changed = self
        if !paths.isEmpty { changed.renewals = paths }
        return changed
    }
}

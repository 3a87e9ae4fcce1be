import AppPins
import Checks
import Loading
import Model
import Support
import Surveying
import Verdicts

/// Judges a new build before it ships, offline: against the previous build, and against the served, next and backup keys.
package enum ReleaseGate {
    /// `chains` are what is served. An endpoint that none covers is judged on its install folder or its lineage, if
    /// this machine has those.
    package static func run(_ path: String, previous: String, chains: [ChainFile], reference: String?, options: Options)
        throws -> Evaluation
    {
        let loaded = try LoadedConfig(options, build: path)
        let before = try LoadedConfig(options, build: previous).catalog
        if let error = before.settings.gaps.first(where: { $0.inputs == .pins })?.error { throw error }
        let earlier = before.releases[0]
        let old = Release(
            info: ReleaseInfo(app: previous, version: previous), sources: earlier.sources, packages: earlier.packages,
            roots: loaded.catalog.roots, devices: DeviceSettings(builds: earlier.devices.builds))
        let served = try endpoints(of: loaded, beside: old, chains: chains)
        let holdsKeys = served.contains {
            !old.unexplained(among: $0.files.keyHits, at: $0.endpoint.host, matched: nil).isEmpty
        }
        guard holdsKeys || old.sources.contains(where: { $0.constrainsAnything || $0.blindSpot != nil }) else {
            throw InputError(
                file: previous, "declares no pin, so there is nothing to compare with; lint the new build by itself")
        }
        var settings = loaded.catalog.settings
        settings.gaps.removeAll { gap in
            gap.endpoint.map { name in !served.contains { $0.endpoint.name == name } } ?? false
        }
        return evaluate(
            buildOf: ReleaseCatalog(releases: loaded.catalog.releases, settings: settings), after: old, on: served,
            reference: try reference.map { try Lint.reference(at: $0, flavor: options.flavor) }, at: options.time)
    }

    private static func endpoints(of loaded: LoadedConfig, beside old: Release, chains files: [ChainFile]) throws
        -> [EndpointEvidence]
    {
        let catalog = loaded.catalog
        let both = ReleaseCatalog(releases: catalog.releases + [old], settings: catalog.settings)
        let builder = try loaded.chainBuilder()
        let chains = try files.map { try $0.chain(from: builder) }
        let covered = files.map { both.pinnedEndpoints(named: $0.leaf.hostNames) }
        for (file, own) in zip(files, covered)
        where own.isEmpty
            && !both.releases.contains(where: { $0.mayPinUnnamedHosts || $0.packages.contains { $0.isTree != true } })
        {
            throw InputError(
                file: file.name, "is for \(listed(file.leaf.hostNames)), and neither build pins any such host")
        }
        let given = zip(files, covered).flatMap { $1.isEmpty ? both.endpoints(serving: $0.leaf) : $1 }
        let endpoints = (given + catalog.settings.endpoints.filter { both.pins($0.host) }).distinct(by: \.name)
        let onDisk = try DiskSurvey.files(of: endpoints, with: loaded)
        let seen = endpoints.map { endpoint in
            let covering = chains.filter { $0.leaf.covers(endpoint.host) }
            let local =
                onDisk[endpoint.name].map { files in
                    files.installed.isEmpty
                        ? files.lineages.compactMap(files.newestChain) : files.installed.map(\.chain)
                } ?? []
            let served =
                covering.isEmpty
                ? local.filter { $0.leaf.isCurrent(at: loaded.options.time) && !$0.paths.isEmpty } : covering
            return EndpointEvidence(
                endpoint, observations: served.map { Observation(endpoint: endpoint.name, address: nil, chain: $0) },
                files: onDisk[endpoint.name]?.ofLineages ?? EndpointFiles(), at: loaded.options.time)
        }
        return loaded.keySearcher.searching(both.releases).searched(seen)
    }
}

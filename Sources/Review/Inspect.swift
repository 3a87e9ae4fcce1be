import AppPins
import Checks
import Config
import Loading
import Model
import Support
import Surveying
import System
import Verdicts

/// What some sources declare. One that cannot be read is a gap, and the others are still shown.
package struct Inspection {
    package private(set) var builds: [(path: String, id: String?, version: String?, sources: [PinSource])] = []
    package let evaluation: Evaluation
    private var packages: [CompiledCode] = []
    private var targets: [BuildTarget] = []

    /// With `compares`, the second path is a later build of the first.
    package init(_ paths: [String], compares: Bool, isDebuggable: Bool, options: Options) {
        var sources: [PinSource] = []
        var gaps: [Gap] = []
        var succession: (new: Release, old: Release)?
        for path in paths {
            do {
                let contents = try SourceReader(path, isDebuggable: isDebuggable, flavor: options.flavor).read()
                builds.append((path, contents.id, contents.version, contents.sources))
                sources += contents.sources
                packages += contents.packages
                targets += contents.builds
            } catch {
                gaps.append(Gap(.unreadable(.pins, error)))
                sources.append(.unreadable(error))
            }
        }
        if compares, builds.count == 2 {
            let releases = builds.map {
                Release(info: ReleaseInfo(app: $0.path, version: $0.path), sources: $0.sources, roots: .system)
            }
            succession = (releases[1], releases[0])
        }
        evaluation = evaluate(
            sources: sources, packages: packages, succession: succession, gaps: gaps, at: options.time)
    }

    package var sources: [PinSource] { builds.flatMap(\.sources) }

    /// All the sources together, as one build.
    package func saved(version: String?, chains: [ChainFile], options: Options) throws -> String {
        if let error = evaluation.errors.first { throw error }
        guard let version = version ?? builds.lazy.compactMap(\.version).first else {
            throw Failure.usage("the files do not tell their version: give --release VERSION")
        }
        let info = ReleaseInfo(app: builds.lazy.compactMap(\.id).first ?? builds[0].path.fileName, version: version)
        var keys: [SoughtKey] = []
        var adjusted = options
        adjusted.apps = []
        let (config, path) = try LoadedConfig.config(for: adjusted)
        // A release of the config that names the build brings its entries, and what it ignores.
        let listed =
            builds.count == 1 && config.release(naming: builds[0].path) != nil
            ? try LoadedConfig(adjusted, build: builds[0].path).catalog.releases[0] : nil
        if packages.contains(where: { $0.isTree != true }) {
            let loaded = LoadedConfig(adjusted, config: config.withoutReleases, path: path)
            keys = try Inspection.keys(of: loaded, chains: try Inspection.built(chains, with: loaded))
        }
        var namedHosts = NamedHosts()
        let named = try namedHosts.adding(
            to: sources, from: builds.map { SourceReader($0.path, flavor: options.flavor) })
        let release = Release(
            info: info, sources: listed?.sources ?? named, packages: listed?.packages ?? packages,
            roots: listed?.roots ?? .system, devices: DeviceSettings(builds: targets))
        return try SavedPins(
            [release], isWholeConfig: false, searchingFor: keys, at: evaluation.time
        ).text
    }

    /// Those of `chains`, and those that the config's endpoints have on disk or in the state file.
    private static func keys(of loaded: LoadedConfig, chains: [Chain]) throws -> [SoughtKey] {
        let endpoints = loaded.catalog.watchedEndpoints
        let given = chains.flatMap {
            $0.served + $0.paths.flatMap(\.certificates)
        }
        return try
            (given.map(SoughtKey.init)
            + loaded.keySearcher.keys(of: endpoints, files: try DiskSurvey.files(of: endpoints, with: loaded)))
            .distinct(by: \.identity)
    }

    private static func built(_ chains: [ChainFile], with loaded: LoadedConfig) throws -> [Chain] {
        guard !chains.isEmpty else { return [] }
        let builder = try loaded.chainBuilder()
        return try chains.map { try $0.chain(from: builder) }
    }

    /// Every release of the config, for machines that do not have the packages. Those machines know of no remote
    /// set, so the devices that took one are saved too, with its present pins or as unknown.
    package static func saved(_ loaded: LoadedConfig, chains: [ChainFile]) async throws -> String {
        let catalog = await loaded.catalogWithRemoteSets()
        if let error = catalog.settings.gaps.lazy.compactMap(\.error).first { throw error }
        return try saved(catalog, of: loaded, chains: try built(chains, with: loaded))
    }

    /// Packages are searched for the keys of `chains` too. It throws if a release could not be read.
    package static func saved(_ catalog: ReleaseCatalog, of loaded: LoadedConfig, chains: [Chain]) throws -> String {
        if let error = catalog.settings.gaps.first(where: { $0.error != nil && $0.endpoint == nil })?.error {
            throw error
        }
        guard !catalog.releases.isEmpty else {
            throw Failure.usage("there is nothing to save: give a SOURCE or a config")
        }
        let keys = loaded.keySearcher.hasPackages ? try keys(of: loaded, chains: chains) : []
        var file = try SavedPins(catalog.releases, isWholeConfig: true, searchingFor: keys, at: loaded.options.time)
        file.compromisedKeys =
            catalog.settings.compromisedKeys.isEmpty
            ? nil : catalog.settings.compromisedKeys.sorted { $0.base64 < $1.base64 }
        return file.text
    }
}

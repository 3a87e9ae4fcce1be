import AppPins
import Config
import FoundationEssentials
import Kubernetes
import Model
import PKI
import PinReading
import Support
import System
import Verdicts

/// The config, the flags and every file that they name, read. Only the config itself must be readable: any other
/// file that is not is a gap of the catalog.
package struct LoadedConfig: Sendable {
    @Boxed package private(set) var options: Options
    @Boxed package private(set) var config: Config
    package let configPath: String?
    /// Nil if the run has no state file.
    private let statePath: String?
    /// With the pins that the releases ship. `RemoteSets` adds those that they fetch.
    package let catalog: ReleaseCatalog
    package let keySearcher: KeySearcher
    /// The first error in a file that is not an app's own, for which the daemon refuses a config.
    package let supportFileError: InputError?
    /// The signature of `catalogFiles` just before they were read. Nil unless they are watched.
    package private(set) var signature: Int?
    private(set) var centreIdentities: [[String?]] = []
    /// What the config's cluster holds. Nil until it has been listed, which an offline command never does.
    @Boxed package var cluster: ClusterListing?
    /// The releases that fetch a signed pin set.
    let remotes: [(release: Release, entry: RemoteEntry)]

    /// `withoutApps` reads no default config, for a command that judges no release.
    package init(_ options: Options, withoutApps: Bool = false) throws(InputError) {
        let (config, path) = withoutApps ? (Config(), nil) : try LoadedConfig.config(for: options)
        try self.init(options, config: config, path: path, failure: nil)
    }

    /// For the hook and the timer, which nobody watches. If the config no longer loads, they go by the last that did.
    package init(unattended given: Options) throws(InputError) {
        var options = given
        options.needsState = true
        let (config, path, failure) = try LoadedConfig.lastingConfig(for: options)
        try self.init(options, config: config, path: path, failure: failure)
    }

    private init(_ options: Options, config: Config, path: String?, failure: InputError?) throws(InputError) {
        self.init(
            options, config: config, path: path,
            gaps: [failure].compactMap(\.self).map { Gap(.unreadable(.config, $0)) })
        if let stray = options.devices.first(where: { device in !catalog.cohorts.contains { $0.device == device } }) {
            throw InputError(file: "--device", "names \(stray.name), and no release is for \(stray.platform.title)")
        }
    }

    /// Stands for a config that could not be read: neither its releases nor its roots are known.
    package init(_ options: Options, unreadable error: InputError) {
        var loader = CatalogLoader()
        loader.settings.roots = loader.roots(options.caFiles) ?? Roots(unreadable: error, label: "the config's roots")
        let release = loader.unknownRelease(error)
        self.options = options
        config = Config()
        configPath = nil
        statePath = options.state
        catalog = ReleaseCatalog(releases: [release], settings: loader.settings)
        supportFileError = error
        remotes = []
        keySearcher = KeySearcher(releases: [], state: StateAccess(path: nil, isDryRun: true))
    }

    package init(_ options: Options, config: Config, path: String?, gaps: [Gap] = []) {
        statePath = LoadedConfig.statePath(for: options, config: config, path: path)
        if options.watchesFiles {
            signature = CatalogFiles(config: config, options: options, state: statePath).signature
        }
        var loader = CatalogLoader()
        loader.settings.gaps = gaps
        loader.settings.roots = loader.roots(options.caFiles.isEmpty ? config.caFiles : options.caFiles) ?? .system
        loader.settings.waivers = config.waivers
        loader.time = options.time
        let savedConfigs = options.apps.filter(LoadedConfig.isSavedConfig)
        var releases: [Release] = []
        var remotes: [(release: Release, entry: RemoteEntry)] = []
        for app in config.apps + LoadedConfig.flagApps(options, except: savedConfigs, besideConfig: path != nil) {
            let loaded = loader.releases(of: app).map { $0.on(flagged: options.devices) }
            remotes += zip(loaded, app.releases).compactMap { release, entry in entry.remote.map { (release, $0) } }
            releases += loaded
        }
        let ownApps = Set(releases.map(\.info.app))
        let centres = config.centres.map { CentreCopy($0, options: options, config: config, configPath: path) }
        centreIdentities = centres.map(\.identity)
        let saved = centres.flatMap { loader.releases(of: $0) } + loader.saved(config.savedFiles + savedConfigs)
        for app in saved.grouped(by: \.info.app) where !ownApps.contains(app[0].info.app) {
            releases += CatalogLoader.finished(
                app.grouped(by: \.info.version).compactMap(\.last), name: app[0].info.app, tolerate: app[0].tolerate
            ).map { $0.on(flagged: options.devices) }
        }
        if releases.isEmpty, !options.devices.isEmpty {
            releases = [Release.unpinned(on: options.devices, roots: loader.settings.roots)]
        }
        let endpoints = config.endpoints.map { loader.endpoint($0, password: options.password) }
        var settings = loader.settings
        settings.hasRootsFromFlag = !options.caFiles.isEmpty
        settings.flags = options.appFlags(config: config.isForeign ? nil : path)
        settings.endpoints = endpoints
        settings.compromisedKeys.formUnion(config.compromisedKeys)
        settings.learn(StateAccess(path: statePath, isDryRun: true).revocations)
        settings.watchesOnlyListed =
            !config.centres.isEmpty && config.apps.isEmpty && options.apps.isEmpty && !endpoints.isEmpty
        settings.authorityChanges = config.authorityChanges
        self.options = options
        self.config = config
        self.remotes = remotes
        configPath = path
        catalog = ReleaseCatalog(
            releases: releases.map { LoadedConfig.marking($0, ifUnpinnedBy: config.waivers, at: options.time) },
            settings: settings)
        supportFileError = loader.supportFileError
        keySearcher = KeySearcher(
            releases: releases, state: StateAccess(path: statePath, isDryRun: true))
    }

    /// One build by itself, with the keys, roots and waivers of the config, if there is one.
    package init(_ options: Options, build path: String) throws(InputError) {
        var withoutApps = options
        withoutApps.apps = []
        var (config, configPath) = try LoadedConfig.config(for: withoutApps)
        var release = ReleaseEntry(version: path)
        // A release of the config that names this build may close its gaps.
        let listed = config.release(naming: path)
        release = listed?.1 ?? release
        release.files = listed?.1.files ?? [path]
        release.flavor = options.flavor ?? release.flavor
        release.remote = nil
        release.status = .upcoming
        var app = AppEntry(name: listed?.0.name ?? path, releases: [release])
        app.devices = listed?.0.devices
        app.negotiates = listed?.0.negotiates ?? []
        config = config.withoutReleases
        config.apps = [app]
        self.init(withoutApps, config: config, path: configPath)
    }

    package static func config(for options: Options) throws(InputError) -> (config: Config, path: String?) {
        guard let found = ConfigPlace(options), case let path = found.path else { return (Config(), nil) }
        let file = try Files.read(path)
        let config = try found.config(in: file, for: options)
        if options.needsState, options.at == nil { place(of: path, for: options)?.keepAsLastGood(file) }
        return (config, path)
    }

    /// The config, or else the last that loaded with why this one does not.
    package static func lastingConfig(for options: Options) throws(InputError) -> (
        config: Config, path: String?, failure: InputError?
    ) {
        do {
            let (config, path) = try config(for: options)
            return (config, path, nil)
        } catch {
            guard let found = ConfigPlace(options), !found.isForeign, case let path = found.path,
                let copy = place(of: path, for: options)?.lastGood(named: path),
                let config = try? Config(copy, channels: options.channelForms)
            else { throw error }
            return (config, path, error)
        }
    }

    /// A one-off command uses the usual state file only if it is there, and if this user may.
    package static func statePath(for options: Options, config: Config, path: String?) -> String? {
        if let named = options.state ?? config.state { return named }
        guard !config.isForeign, let usual = path.flatMap({ place(of: $0, for: options) })?.stateFile else {
            return nil
        }
        // Only a state file tells the metrics file of a hold that the client's files do not show.
        return options.needsState || config.metricsFile != nil || (Files.size(usual) > 0 && Files.canWrite(usual))
            ? usual : nil
    }

    /// Nil for a config that comes through a pipe.
    private static func place(of path: String, for options: Options) -> StatePlace? {
        path == "-" || path.hasPrefix("/dev/") ? nil : StatePlace(config: path, environment: options.environment)
    }

    /// With its cluster listed, if it has one.
    package func listingCluster() async -> LoadedConfig {
        guard let settings = config.cluster else { return self }
        var listed = self
        listed.cluster = await offPool {
            ClusterListing(settings, for: catalog, environment: options.environment, timeout: options.timeout)
        }
        return listed
    }

    /// The same config, with the files that it names read again.
    package func withFilesReread() -> LoadedConfig { LoadedConfig(options, config: config, path: configPath) }

    /// Those of the environment files and of the config. It reads their files.
    package var secrets: Secrets {
        options.secrets.adding(config.secrets.compactMap { $0.valueIfAvailable(environment: options.environment) })
    }

    package var state: StateAccess { StateAccess(path: statePath, isDryRun: options.at != nil) }

    package var catalogFiles: CatalogFiles { CatalogFiles(config: config, options: options, state: statePath) }

    /// The endpoints that `hosts` name. With none, all that `catalog` watches.
    package func endpoints(for hosts: [TypedHost], in catalog: ReleaseCatalog) -> [Endpoint] {
        let named = hosts.flatMap { typed in
            let known = catalog.listedEndpoints(of: typed.host).filter { (typed.port ?? $0.name.port) == $0.name.port }
            guard let startTLS = typed.startTLS else { return known.isEmpty ? [Endpoint(typed.with())] : known }
            let alike = known.filter { $0.startTLS == startTLS }
            var other = known.first { $0.name == typed.with() } ?? Endpoint(typed.with())
            other.startTLS = startTLS
            return alike.isEmpty ? [other] : alike
        }
        return (hosts.isEmpty ? catalog.watchedEndpoints : named).distinct(by: \.name).map(connected)
    }

    /// The endpoint with the addresses of `--connect`, if there are any.
    package func connected(_ endpoint: Endpoint) -> Endpoint {
        var routed = endpoint
        if !options.connect.isEmpty {
            routed.isRedirected = true
            routed.connect = options.connect.map { $0.with(defaultPort: endpoint.name.port) }
        }
        return routed
    }

    /// A builder that knows every root that some release trusts.
    package func chainBuilder() throws(InputError) -> ChainBuilder {
        // This machine's store may have the key of a phone's root that the table lacks.
        let hasDevices = catalog.judgesDevices
        let system =
            catalog.roots.includesSystem || hasDevices ? try SystemStore(environment: options.environment) : nil
        return ChainBuilder(
            anchors: catalog.allRoots.certificates, system: system,
            deviceRoots: hasDevices ? DeviceRoot.all(subjectHash:) : nil)
    }

    /// A waiver of `pins-missing` that names the app says that it is meant to pin nothing, which closes the gap.
    private static func marking(_ release: Release, ifUnpinnedBy waivers: [Waiver], at time: Date) -> Release {
        guard release.hasLostPins,
            waivers.contains(where: {
                ($0.app != nil || $0.release != nil) && $0.covers(.pinsMissing, release: release.info, at: time)
            })
        else { return release }
        return Release(
            info: release.info, sources: release.sources, packages: release.packages, roots: release.roots,
            devices: release.devices,
            tolerate: release.tolerate,
            canStillChange: release.canStillChange, isMeantUnpinned: true)
    }

    private static func isSavedConfig(_ path: String) -> Bool {
        (1...Limits.fileBytes).contains(Files.size(path))
            && Files.readIfPossible(path).flatMap { try? SavedPins($0) }?.isWholeConfig == true
    }

    private static func flagApps(_ options: Options, except savedConfigs: [String], besideConfig: Bool) -> [AppEntry] {
        let apps = options.apps.distinct.filter { !savedConfigs.contains($0) }.map { path in
            var release = ReleaseEntry(version: path)
            release.flavor = options.flavor
            release.files = [path]
            release.status = besideConfig ? .upcoming : .live
            return AppEntry(name: path, releases: [release])
        }
        guard !options.pins.isEmpty else { return apps }
        var policy = Policy(pattern: .everyHost, place: .pinFlag)
        policy.pins = options.pins.map { DeclaredPin($0, level: .any, place: .pinFlag) }
        policy.lists = [.any]
        var draft = SourceDraft(file: Place.pinFlag.file, client: .generic)
        draft.origin = .pinFlag
        draft.add(policy)
        var release = ReleaseEntry(version: "pins")
        release.inline = [draft.finish()]
        return apps + [AppEntry(name: "pins", releases: [release])]
    }
}

extension Config {
    /// The release that has this file or folder among its pins.
    package func release(naming path: String) -> (AppEntry, ReleaseEntry)? {
        apps.lazy.flatMap { app in app.releases.map { (app, $0) } }.first {
            $1.files.contains { Files.resolved($0) == Files.resolved(path) }
        }
    }
}

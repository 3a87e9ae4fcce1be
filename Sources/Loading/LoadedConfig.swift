import AppPins
import Config
import FoundationEssentials
import Model
import PKI
import Support
import System
import Verdicts

/// The config, the flags and every file that they name, read. Only the config itself must be readable: any other
/// file that is not is a gap of the fleet.
package struct LoadedConfig: Sendable {
    package let options: Options
    package let config: Config
    package let configPath: String?
    /// With the pins that the releases ship. `RemoteSets` adds those that they fetch.
    package let fleet: Fleet
    package let keySearcher: KeySearcher
    /// The first error in a file that is not an app's own, for which the daemon refuses a config.
    package let supportFileError: InputError?
    /// The signature of `fleetFiles` just before they were read. Nil unless they are watched.
    package private(set) var signature: Int?
    private(set) var centreIdentities: [[String?]] = []
    /// What the config's cluster holds. Nil until it has been listed, which an offline command never does.
    package var cluster: ClusterListing?
    /// The releases that fetch a signed pin set.
    let remotes: [(release: Release, entry: RemoteEntry)]

    /// `withoutApps` reads no default config, for a command that judges no release.
    package init(_ options: Options, withoutApps: Bool = false) throws(InputError) {
        let (config, path) = withoutApps ? (Config(), nil) : try LoadedConfig.config(for: options)
        self.init(options, config: config, path: path)
        if let stray = options.devices.first(where: { device in !fleet.cohorts.contains { $0.device == device } }) {
            throw InputError(file: "--device", "names \(stray.name), and no release is for \(stray.platform.title)")
        }
    }

    /// Stands for a config that could not be read: neither its releases nor its roots are known.
    package init(_ options: Options, unreadable error: InputError) {
        var loader = FleetLoader()
        loader.settings.roots = loader.roots(options.caFiles) ?? Roots(unreadable: error, label: "the config's roots")
        let release = loader.unknownRelease(error)
        self.options = options
        config = Config()
        configPath = nil
        fleet = Fleet(releases: [release], settings: loader.settings)
        supportFileError = error
        remotes = []
        keySearcher = KeySearcher(releases: [], state: StateAccess(path: nil, isDryRun: true))
    }

    package init(_ options: Options, config: Config, path: String?) {
        if options.watchesFiles { signature = FleetFiles(config: config, options: options).signature }
        var loader = FleetLoader()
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
            releases += FleetLoader.finished(
                app.grouped(by: \.info.version).compactMap(\.last), name: app[0].info.app, tolerate: app[0].tolerate
            ).map { $0.on(flagged: options.devices) }
        }
        if releases.isEmpty, !options.devices.isEmpty {
            releases = [Release.unpinned(on: options.devices, roots: loader.settings.roots)]
        }
        let endpoints = config.endpoints.map { loader.endpoint($0, password: options.password) }
        var settings = loader.settings
        settings.hasRootsFromFlag = !options.caFiles.isEmpty
        settings.flags = options.fleetFlags(config: path)
        settings.endpoints = endpoints
        settings.compromisedKeys.formUnion(config.compromisedKeys)
        settings.watchesOnlyListed =
            !config.centres.isEmpty && config.apps.isEmpty && options.apps.isEmpty && !endpoints.isEmpty
        settings.authorityChanges = config.authorityChanges
        self.options = options
        self.config = config
        self.remotes = remotes
        configPath = path
        fleet = Fleet(
            releases: releases.map { LoadedConfig.marking($0, ifUnpinnedBy: config.waivers, at: options.time) },
            settings: settings)
        supportFileError = loader.supportFileError
        keySearcher = KeySearcher(
            releases: releases, state: StateAccess(path: options.state ?? config.state, isDryRun: true))
    }

    /// One build by itself, with the keys, roots and waivers of the config, if there is one.
    package init(_ options: Options, build path: String) throws(InputError) {
        var own = options
        own.apps = []
        var (config, configPath) = try LoadedConfig.config(for: own)
        var release = ReleaseEntry(version: path)
        // A release of the config that names this build may close its gaps.
        let listed = config.apps.lazy.flatMap { app in app.releases.map { (app, $0) } }.first {
            $1.files.contains { Files.resolved($0) == Files.resolved(path) }
        }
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
        self.init(own, config: config, path: configPath)
    }

    package static func config(for options: Options) throws(InputError) -> (config: Config, path: String?) {
        let isAdHoc = !options.apps.isEmpty || !options.pins.isEmpty
        guard let path = options.config ?? (isAdHoc ? nil : Config.defaultPath(environment: options.environment)) else {
            return (Config(), nil)
        }
        return (try Config(try Files.read(path)), path)
    }

    /// The same config, with the files that it names read again.
    package func withFilesReread() -> LoadedConfig { LoadedConfig(options, config: config, path: configPath) }

    package var state: StateAccess { StateAccess(path: options.state ?? config.state, isDryRun: options.at != nil) }

    package var fleetFiles: FleetFiles { FleetFiles(config: config, options: options) }

    /// The endpoints that `hosts` name. With none, all that `fleet` watches.
    package func endpoints(for hosts: [TypedHost], in fleet: Fleet) -> [Endpoint] {
        let named = hosts.flatMap { typed in
            let known = fleet.listedEndpoints(of: typed.host).filter { (typed.port ?? $0.name.port) == $0.name.port }
            return known.isEmpty ? [Endpoint(typed.with())] : known
        }
        return (hosts.isEmpty ? fleet.watchedEndpoints : named).distinct(by: \.name).map(connected)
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
        let hasDevices = fleet.judgesDevices
        let system = fleet.roots.includesSystem || hasDevices ? try SystemStore(environment: options.environment) : nil
        return ChainBuilder(
            anchors: fleet.allRoots.certificates, system: system,
            deviceRoots: hasDevices ? DeviceRoot.all(subjectHash:) : nil)
    }

    /// A waiver of `pins-missing` that names the app says that it is meant to pin nothing, which closes the gap.
    private static func marking(_ release: Release, ifUnpinnedBy waivers: [Waiver], at time: Date) -> Release {
        let missing = Finding(.pinsMissing, release: release.info, "", fix: "")
        guard release.hasLostPins,
            waivers.contains(where: { ($0.app != nil || $0.release != nil) && $0.covers(missing, at: time) })
        else { return release }
        return Release(
            info: release.info, sources: release.sources, packages: release.packages, roots: release.roots,
            devices: release.devices,
            tolerate: release.tolerate,
            canStillChange: release.canStillChange, isMeantUnpinned: true)
    }

    private static func isSavedConfig(_ path: String) -> Bool {
        (1...Limits.fileBytes).contains(Files.size(path))
            && (try? SavedPins(try Files.read(path)))?.isWholeConfig == true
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

import AppPins
import Config
import OSSupport
import PKI
import PinCore

/// The config, the flags and every file that they name, read.
package struct LoadedConfig: Sendable {
    package let options: Options
    package let config: Config
    package let configPath: String?
    package internal(set) var fleet: Fleet
    /// The releases that fetch a signed pin set.
    private(set) var remotes: [(release: Release, entry: RemoteEntry)] = []
    /// The endpoints that the config lists, watched or not.
    package let listed: [Endpoint]
    /// Sources that did not parse. Their releases are unknown, and the others are still judged.
    package let errors: [InputError]
    /// Saved files that are stale, and packages that are debuggable.
    package internal(set) var notices: [Finding]

    /// `withoutApps` reads no default config, for a command that judges no release.
    package init(_ options: Options, withoutApps: Bool = false) throws(InputError) {
        let (config, path) = withoutApps ? (Config(), nil) : try LoadedConfig.config(for: options)
        try self.init(options, config: config, path: path)
    }

    /// The same config, with the files that it names read again.
    package func withFilesReread() throws(InputError) -> LoadedConfig {
        try LoadedConfig(options, config: config, path: configPath)
    }

    /// The files that the releases' verdicts rest on.
    package var sourcePaths: [String] {
        let releases = config.apps.flatMap(\.releases)
        let saved = (config.savedFiles + config.apps.flatMap(\.savedFiles)).flatMap { (try? Files.matching($0)) ?? [] }
        return
            (releases.flatMap(\.files) + saved
            + config.apps.compactMap(\.adoption) + releases.flatMap(\.caFiles) + options.apps + options.caFiles
            + config.caFiles)
            .distinct
    }

    private init(_ options: Options, config: Config, path: String?) throws(InputError) {
        self.options = options
        (self.config, configPath) = (config, path)
        var loader = FleetLoader()
        let roots = try loader.roots(options.caFiles.isEmpty ? config.caFiles : options.caFiles) ?? .system
        var releases: [Release] = []
        for app in config.apps + LoadedConfig.flagApps(options, besideConfig: path != nil) {
            let loaded = try loader.releases(of: app, roots: roots, at: options.time)
            remotes += zip(loaded, app.releases).compactMap { release, entry in entry.remote.map { (release, $0) } }
            releases += loaded
        }
        let own = Set(releases.map(\.audience.app))
        for app in try loader.saved(
            config.savedFiles + options.apps.filter(LoadedConfig.isSavedConfig), roots: roots, at: options.time
        ).grouped(by: \.audience.app) where !own.contains(app[0].audience.app) {
            releases += FleetLoader.finished(
                app.grouped(by: \.audience.version).compactMap(\.last), name: app[0].audience.app,
                tolerate: app[0].tolerate)
        }
        notices = loader.notices
        fleet = Fleet(
            releases: releases, roots: roots, waivers: config.waivers, compromisedKeys: config.compromisedKeys,
            authorityChanges: config.authorityChanges)
        errors = loader.errors
        var keys: [String: KeyFile] = [:]
        func key(_ path: String) throws(InputError) -> KeyFile {
            if let known = keys[path] { return known }
            let key = try KeyMaterial(try Files.read(path), password: options.password).keyFile
            keys[path] = key
            return key
        }
        listed = try config.endpoints.map { entry throws(InputError) in
            var endpoint = entry.endpoint
            endpoint.backupKeys = try entry.backupKeys.map(key)
            endpoint.nextKey = try entry.nextKey.map(key)
            return endpoint
        }
    }

    static func config(for options: Options) throws(InputError) -> (config: Config, path: String?) {
        let isAdHoc = !options.apps.isEmpty || !options.pins.isEmpty
        guard let path = options.config ?? (isAdHoc ? nil : Config.defaultPath(environment: options.environment)) else {
            return (Config(), nil)
        }
        return (try Config(try Files.read(path)), path)
    }

    private static func isSavedConfig(_ path: String) -> Bool {
        (1...Limits.fileBytes).contains(Files.size(path))
            && (try? SavedPins(try Files.read(path)))?.isWholeConfig == true
    }

    private static func flagApps(_ options: Options, besideConfig: Bool) -> [AppEntry] {
        var apps = options.apps.distinct.filter { !isSavedConfig($0) }.map { path in
            var release = ReleaseEntry(version: path)
            release.flavor = options.flavor
            (release.files, release.status) = ([path], besideConfig ? .upcoming : .live)
            return AppEntry(name: path, releases: [release])
        }
        guard !options.pins.isEmpty else { return apps }
        var draft = SourceDraft(file: "--pin", client: .generic)
        var policy = Policy(pattern: .everyHost, place: Place("--pin"))
        (policy.pins, policy.lists) = (options.pins.map { DeclaredPin($0, level: .any, place: policy.place) }, [.any])
        draft.add(policy)
        var release = ReleaseEntry(version: "pins")
        release.inline = [draft.finish()]
        apps.append(AppEntry(name: "pins", releases: [release]))
        return apps
    }

    /// The endpoints that `hosts` name. With none: the config's, and every exact host that an app pins.
    package func endpoints(for hosts: [TypedHost]) -> [Endpoint] {
        let byHost = Dictionary(grouping: listed, by: \.host)
        let chosen =
            hosts.isEmpty
            ? listed.filter(\.isWatched) + fleet.exactHosts.filter { byHost[$0] == nil }.map { Endpoint(HostPort($0)) }
            : hosts.flatMap { typed in
                let known = byHost[typed.host, default: []].filter { (typed.port ?? $0.name.port) == $0.name.port }
                return known.isEmpty ? [Endpoint(typed.with())] : known
            }
        return chosen.distinct(by: \.name).map(connected)
    }

    /// The endpoint with the addresses of `--connect`, if there are any.
    func connected(_ endpoint: Endpoint) -> Endpoint {
        var routed = endpoint
        if !options.connect.isEmpty {
            routed.connect = options.connect.map { $0.with(defaultPort: endpoint.name.port) }
        }
        return routed
    }

    /// A builder that knows every root that some release trusts.
    func chainBuilder() throws(InputError) -> ChainBuilder {
        let system = fleet.roots.includesSystem ? try SystemStore(environment: options.environment) : nil
        return ChainBuilder(anchors: fleet.allRoots.certificates, system: system)
    }
}

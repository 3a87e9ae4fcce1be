import Config
import FoundationEssentials
import Loading
import Model
import Planning
import State
import Support
import Surveying
import System
import Verdicts

/// The commands that read or mark the state file. Only `audit` needs the apps' files too.
package struct HistoryCommands {
    private let state: StateFile
    private let time: Date
    private let environment: [String: String]

    package init(_ options: Options, mayCreate: Bool = false) throws {
        var withState = options
        withState.needsState = false
        let (config, configPath) = options.state == nil ? try LoadedConfig.config(for: withState) : (Config(), nil)
        withState.needsState = true
        let usual = LoadedConfig.statePath(for: withState, config: config, path: configPath)
        // An action that has no config is recorded there.
        let systems = StatePlace.systemFolder(environment: options.environment)
        let isNamed = options.state ?? config.state != nil || usual.map(Files.exists) == true
        let isSystems = !mayCreate && !isNamed && Files.isFolder(systems.joining("actions"))
        guard let path = isSystems ? systems.joining("state.db") : usual else {
            throw Failure.usage("there is no state file: give --state FILE, or a config")
        }
        guard mayCreate || Files.exists(path) else {
            throw InputError(
                file: path, "does not exist yet; `pinwatch check --notify`, the daemon and the hook make it")
        }
        try Files.makeFolder(path.folder)
        Files.makePrivateFile(path)
        state = try StateFile(path: path)
        time = options.time
        environment = options.environment
    }

    private var person: String { ThisProcess.person(environment: environment) }

    package func history(of host: TypedHost?, since: Date?) throws -> [HistoryEntry] {
        try state.entries(host: host?.host, port: host?.port, since: since)
    }

    /// Whether the state file remembers other hosts, and not this one.
    package func isUnknownHost(_ target: TypedHost) throws -> Bool {
        let names = try state.rememberedEndpoints().compactMap { try? TypedHost($0).host }
        return !names.isEmpty && !names.contains(target.host)
    }

    package func silence(_ target: TypedHost, until end: Date, reason: String) throws {
        try state.transaction { () throws(InputError) in
            try state.silence(target.host, port: target.port, until: end, reason: reason, by: person, at: time)
        }
    }

    package func acknowledge(_ ids: [String], reason: String?) throws -> [String] {
        try FallbackStore(path: state.path).acknowledge(
            ids, reason: reason ?? "No reason was given.", by: person, at: time)
    }

    /// With the record of who did what since `start`, and of when each endpoint was watched.
    package func audit(_ loaded: LoadedConfig, since start: Date?) throws -> Audit {
        let endpoints = loaded.catalog.watchedEndpoints
        let files = try DiskSurvey.files(of: endpoints, with: loaded)
        return try state.reading { () throws(InputError) in
            let seen = try endpoints.map { endpoint throws(InputError) in
                Audit.Holdings(
                    endpoint, files: files[endpoint.name] ?? EndpointFiles(),
                    memory: try state.memory(of: endpoint.name))
            }
            return Audit(
                try state.entries(HistoryEntry.Kind.allCases), lastLook: try state.lastLook(), holdings: seen,
                catalog: loaded.catalog,
                since: start, at: time, isOfPast: loaded.options.at != nil)
        }
    }
}

extension TypedHost {
    /// What to tell whoever has just set its silence. Another may stand for the whole host, or for another port.
    package func silenceSentence(until end: Date, at now: Date) -> String {
        end > now ? "\(label) is silenced until \(end.iso)." : "Any silence that was set for \(label) has ended."
    }
}

import Alerting
import Config
import FoundationEssentials
import Loading
import Model
import Planning
import State
import Support
import System
import Verdicts

/// The commands that only read or mark the state file. They need no app file.
package struct HistoryCommands {
    private let state: StateFile
    private let time: Date
    private let environment: [String: String]

    package init(_ options: Options, mayCreate: Bool = false) throws {
        let usual = ActionContext.usualStatePath(environment: options.environment)
        let isUsed = !mayCreate && Files.isFolder(usual.folder.joining("actions"))
        guard let path = try options.state ?? LoadedConfig.config(for: options).config.state ?? (isUsed ? usual : nil)
        else {
            throw Failure.usage("there is no state file: give --state FILE, or set `state` in the config")
        }
        guard mayCreate || Files.exists(path) else {
            throw InputError(file: path, "does not exist yet; `pinwatch check` makes it")
        }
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
        try FailoverStore(path: state.path, environment: environment).acknowledge(
            ids, reason: reason ?? "No reason was given.", by: person, at: time)
    }

    /// With the record of who did what since `start`, and of when each endpoint was watched.
    package func audit(_ loaded: LoadedConfig, since start: Date?) throws -> Audit {
        let endpoints = loaded.fleet.watchedEndpoints
        let files = try DiskSurvey.files(of: endpoints, with: loaded)
        return try state.reading { () throws(InputError) in
            let seen = try endpoints.map { endpoint throws(InputError) in
                Audit.Holdings(
                    endpoint, files: files[endpoint.name] ?? EndpointFiles(),
                    memory: try state.memory(of: endpoint.name))
            }
            return Audit(
                try state.entries(HistoryEntry.Kind.allCases), lastLook: try state.lastLook(), holdings: seen,
                fleet: loaded.fleet,
                since: start, at: time)
        }
    }
}

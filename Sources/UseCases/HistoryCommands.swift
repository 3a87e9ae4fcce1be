import Alerting
import Config
import FoundationEssentials
import Loading
import Model
import State
import Support
import System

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

    package func history(of host: TypedHost?, since: Date?) throws -> [HistoryEntry] {
        try state.entries(host: host?.host, port: host?.port, since: since)
    }

    /// Whether the state file remembers other hosts, and not this one.
    package func isStranger(_ target: TypedHost) throws -> Bool {
        let names = try state.rememberedEndpoints().compactMap { try? TypedHost($0).host }
        return !names.isEmpty && !names.contains(target.host)
    }

    package func silence(_ target: TypedHost, until end: Date, reason: String) throws {
        try state.transaction { () throws(InputError) in
            try state.silence(target.host, port: target.port, until: end, reason: reason, at: time)
        }
    }

    /// Accepts all the changes and problems, or none. Returns their messages. The next round tells the channels.
    package func acknowledge(_ ids: [String], reason given: String?) throws -> [String] {
        let reason = given ?? "No reason was given."
        let ids = ids.map { $0.lowercased() }.distinct
        let store = FailoverStore(path: state.path, environment: environment)
        return try store.update { transaction, problems throws(InputError) -> Result<[String], InputError> in
            if let error = transaction.trouble?.error { return .failure(error) }
            let state = transaction.state
            for id in ids
            where try !state.canAcknowledge(id) && !UnseenProblems.canAcknowledge(id, in: problems, at: time) {
                return .failure(
                    InputError(
                        file: state.path,
                        "has no open change or finding of the hook with the id \(id.quoted); `pinwatch check` lists them"
                    ))
            }
            var messages: [String] = []
            for id in ids {
                let ended = UnseenProblems.acknowledge(id, reason: reason, in: &problems, at: time)
                let closed = try ([id] + ended.map(\.id)).distinct.map { id throws(InputError) in
                    try state.acknowledge(id, reason: reason, at: time)
                }.compactMap(\.self)
                if closed.isEmpty, let finding = ended.first {
                    try state.record(acknowledgementOf: finding, reason: reason, at: time)
                }
                messages += (closed + ended.map(\.message)).prefix(1)
            }
            return .success(messages)
        }.get()
    }
}

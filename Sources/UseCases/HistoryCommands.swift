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

    package init(_ options: Options, mayCreate: Bool = false) throws {
        guard let path = try options.state ?? LoadedConfig.config(for: options).config.state else {
            throw Failure.usage("there is no state file: give --state FILE, or set `state` in the config")
        }
        guard mayCreate || Files.exists(path) else {
            throw InputError(file: path, "does not exist yet; `pinwatch check` makes it")
        }
        state = try StateFile(path: path)
        time = options.time
    }

    package func history(of host: TypedHost?, since: Date?) throws -> [HistoryEntry] {
        try state.entries(host: host?.host, port: host?.port, since: since)
    }

    package func silence(_ target: TypedHost, until end: Date, reason: String) throws {
        try state.transaction { () throws(InputError) in
            try state.silence(target.host, port: target.port, until: end, reason: reason, at: time)
        }
    }

    /// Accepts all the changes or none. Returns their messages.
    package func acknowledge(_ ids: [String], reason: String?) throws -> [String] {
        try state.transaction { () throws(InputError) in
            try ids.distinct.map { id throws(InputError) in
                guard let message = try state.acknowledge(id.lowercased(), reason: reason, at: time) else {
                    throw InputError(
                        file: state.path, "has no open change with the id \(id.quoted); `pinwatch history` lists them")
                }
                return message
            }
        }
    }
}

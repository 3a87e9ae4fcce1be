import FoundationEssentials
import History
import OSSupport
import PinCore

extension Setup {
    package var statePath: String? { options.state ?? config.state }

    /// Runs `body` in one transaction on the state file, if there is one. Under `--at` nothing is written.
    /// A state file that cannot be used is added to `errors`, since the verdicts hold without it.
    func remembering<Value>(errors: inout [InputError], _ body: (StateFile) throws(InputError) -> Value) -> Value? {
        guard let path = statePath, options.at == nil || Files.exists(path) else { return nil }
        do throws(InputError) {
            try Files.makeFolder(path.folder)
            let state = try StateFile(path: path)
            return try state.transaction(isTrial: options.at != nil) { () throws(InputError) in try body(state) }
        } catch {
            errors.append(error)
            return nil
        }
    }

    /// One entry for each endpoint that a decision was about.
    func entries(
        _ kind: HistoryEntry.Kind, _ code: String, about endpoints: [HostPort], leaf: Certificate, findings: [Finding]
    ) -> [HistoryEntry] {
        let reasons = FindingGroup.groups(of: findings.filter { $0.severity > .info }).prefix(3).map(\.headline)
        let message =
            (["The certificate for \(leaf.label) with the key \(leaf.pin), valid until \(leaf.notAfter.day)."] + reasons)
            .joined(separator: " ")
        return endpoints.distinct.map { endpoint in
            var entry = HistoryEntry(
                time: options.time, kind: kind, code: code, host: endpoint.host.name, port: endpoint.port,
                message: message)
            entry.severity = findings.map(\.severity).max() ?? .info
            return entry
        }
    }
}

/// The commands that only read or mark the state file. They need no app file.
package struct Records {
    private let state: StateFile
    private let time: Date

    package init(_ options: Options, mayCreate: Bool = false) throws {
        guard let path = try options.state ?? Setup.config(for: options).config.state else {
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

import Config
import History
import OSSupport
import PinCore

extension LoadedConfig {
    package var statePath: String? { options.state ?? config.state }

    /// Runs `body` in one transaction on the state file, if there is one. Under `--at` nothing is written.
    /// A state file that cannot be used is added to `errors`, since the verdicts hold without it.
    func withStateFile<Value>(errors: inout [InputError], _ body: (StateFile) throws(InputError) -> Value) -> Value? {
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

import Alerting
import AppPins
import Model
import State
import Support
import System

/// The state file, as one command uses it.
package struct StateAccess: Sendable {
    /// Seconds to wait for a lock, for work that an alert may be waiting on.
    static let shortPatience: Double = 1

    /// Nil if there is none.
    package let path: String?
    /// Under `--at` nothing is written.
    let isDryRun: Bool

    package init(path: String?, isDryRun: Bool) {
        self.path = path
        self.isDryRun = isDryRun
    }

    package var dryRun: StateAccess { StateAccess(path: path, isDryRun: true) }

    /// Runs `body` in one transaction. Nil if there is no state file, or if it cannot be used: that is then added to
    /// `gaps`, since the verdicts hold without it.
    @discardableResult
    package func withStateFile<Value>(
        patience: Double = 10, gaps: inout [Gap], _ body: (StateFile) throws(InputError) -> Value
    ) -> Value? {
        guard let path, !isDryRun || Files.exists(path) else { return nil }
        do throws(InputError) {
            try Files.makeFolder(path.folder)
            let state = try StateFile(path: path, patience: patience)
            return try state.transaction(isTrial: isDryRun) { () throws(InputError) in try body(state) }
        } catch {
            gaps.append(Gap(.unreadable(.stateFile, error)))
            return nil
        }
    }

    /// None if there is no state file that can be read. It makes no file.
    package func problems() -> Problems {
        guard let state = openExisting() else { return Problems() }
        return (try? state.problems()) ?? Problems()
    }

    /// The keys that each endpoint has been seen to serve.
    func rememberedKeys(of endpoints: [HostPort]) -> [HostPort: [SoughtKey]] {
        guard !endpoints.isEmpty, let state = openExisting() else { return [:] }
        let keys = endpoints.map { endpoint in
            (
                endpoint,
                ((try? state.memory(of: endpoint))?.links ?? []).compactMap { link in
                    Pin(pasted: link.pin).map { SoughtKey($0, label: link.name) }
                }
            )
        }
        return Dictionary(keys) { first, _ in first }
    }

    /// What the endpoints' addresses served, and the turn that this run has. Nil if no state file is named.
    func probeMemory(of endpoints: [HostPort]) -> (turn: Int, addresses: [HostPort: AddressMemory])? {
        guard path != nil else { return nil }
        guard let state = openExisting() else { return (0, [:]) }
        var addresses: [HostPort: AddressMemory] = [:]
        for endpoint in endpoints { addresses[endpoint] = (try? state.memory(of: endpoint))?.addresses }
        return ((try? state.probeTurn()) ?? 0, addresses)
    }

    /// Nil if there is no such mark, or no state file that can be read. It makes no file.
    func mark(_ name: String) -> String? {
        guard let state = openExisting() else { return nil }
        return try? state.mark(name)
    }

    /// A failure is ignored here, since the command's own use of the state file reports it.
    func setMark(_ name: String, to text: String) {
        var unreported: [Gap] = []
        withStateFile(patience: StateAccess.shortPatience, gaps: &unreported) { state throws(InputError) in
            try state.setMark(name, to: text)
        }
    }

    private func openExisting() -> StateFile? {
        guard let path, Files.size(path) > 0 else { return nil }
        return try? StateFile(path: path, patience: StateAccess.shortPatience)
    }
}

import Alerting
import AppPins
import Model
import State
import Support
import System

/// The state file, as one command uses it.
package struct StateAccess: Sendable {
    /// Seconds to wait for a lock, for work that an alert may be waiting on.
    static let shortTimeout: Double = 1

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
        timeout: Double = 10, gaps: inout [Gap], _ body: (StateFile) throws(InputError) -> Value
    ) -> Value? {
        guard let path, !isDryRun || Files.exists(path) else { return nil }
        do throws(InputError) {
            try Files.makeFolder(path.folder)
            Files.makePrivateFile(path)
            let state = try StateFile(path: path, timeout: timeout)
            return try state.transaction(isTrial: isDryRun) { () throws(InputError) in try body(state) }
        } catch {
            gaps.append(Gap(.unreadable(.stateFile, error)))
            return nil
        }
    }

    /// It makes no file.
    package func problems() throws(InputError) -> Problems { try existing()?.problems() ?? Problems() }

    package func problemsIfReadable() -> Problems? { do { return try problems() } catch { return nil } }

    /// The keys that each endpoint has been seen to serve.
    func rememberedKeys(of endpoints: [HostPort]) throws(InputError) -> [HostPort: [SoughtKey]] {
        guard !endpoints.isEmpty, let state = try existing() else { return [:] }
        var keys: [HostPort: [SoughtKey]] = [:]
        for endpoint in endpoints {
            keys[endpoint] = try state.memory(of: endpoint).links.compactMap { link in
                Pin(pasted: link.pin).map { SoughtKey($0, label: link.name) }
            }
        }
        return keys
    }

    /// What the endpoints' addresses served, and the turn that this run has. Nil if that is not known, and chance must vary
    /// the runs.
    package func probeMemory(of endpoints: [HostPort]) -> (turn: Int, addresses: [HostPort: AddressMemory])? {
        guard path != nil else { return nil }
        do throws(InputError) {
            guard let state = try existing() else { return (0, [:]) }
            var addresses: [HostPort: AddressMemory] = [:]
            for endpoint in endpoints { addresses[endpoint] = try state.memory(of: endpoint).addresses }
            return (try state.probeTurn(), addresses)
        } catch {
            return nil
        }
    }

    /// Nil if there is no such mark. It makes no file.
    package func mark(_ name: String) throws(InputError) -> String? { try existing()?.mark(name) }

    /// For an answer that can be asked for again. The command's own use of the state file reports one that cannot be read.
    package func cached(_ name: String) -> String? { do { return try mark(name) } catch { return nil } }

    /// A failure is ignored here, since the command's own use of the state file reports it.
    package func setMark(_ name: String, to text: String) {
        var unreported: [Gap] = []
        withStateFile(timeout: StateAccess.shortTimeout, gaps: &unreported) { state throws(InputError) in
            try state.setMark(name, to: text)
        }
    }

    /// None if the file cannot be read, which the command's own use of it reports.
    var revocations: [Revocation] { do { return try existing()?.revocations() ?? [] } catch { return [] } }

    /// False if they were not stored.
    package func add(_ revocations: [Revocation]) -> Bool {
        var unreported: [Gap] = []
        let done: Void? = withStateFile(timeout: StateAccess.shortTimeout, gaps: &unreported) {
            state throws(InputError) in
            try state.add(revocations)
        }
        return done != nil && !isDryRun
    }

    private func existing() throws(InputError) -> StateFile? {
        guard let path, Files.size(path) > 0 else { return nil }
        return try StateFile(path: path, timeout: StateAccess.shortTimeout)
    }
}

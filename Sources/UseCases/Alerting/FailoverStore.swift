import Alerting
import State
import Support
import System

/// The state file, shared by the threads of one process. With no path, it lasts only as long as the process.
///
/// A file that cannot be written, as on a full disk, must not silence the alerts. Rounds then go to a spare state
/// in memory, whose outbox is served too. The file catches up later, at the price of telling some things twice.
package final class FailoverStore: Sendable {
    private let state: Locked<StateFile>
    private let spare: Locked<StateFile>
    private let failure: Locked<InputError?> = Locked(nil)
    package let path: String?

    package init(path: String?) throws(InputError) {
        if let path { try Files.makeFolder(path.folder) }
        self.path = path
        state = Locked(try StateFile(path: path))
        spare = Locked(try StateFile(path: nil))
    }

    /// Why the file last could not be written, until it takes a change again.
    package var trouble: InputError? { failure.withLock { $0 } }

    /// Runs `body` as one transaction, on the file if it can. It blocks.
    package func settle<Value>(_ body: (StateFile) throws(InputError) -> Value) throws(InputError) -> Value {
        do {
            return try state.withLock { state throws(InputError) in
                let before = state.writes
                let value = try state.transaction { () throws(InputError) in try body(state) }
                if state.writes != before { failure.withLock { $0 = nil } }
                return value
            }
        } catch {
            failure.withLock { $0 = error }
            return try spare.withLock { spare throws(InputError) in
                try spare.transaction { () throws(InputError) in try body(spare) }
            }
        }
    }

    package func read<Value>(_ body: (StateFile) throws(InputError) -> Value) throws(InputError) -> Value {
        try state.withLock { state throws(InputError) in try body(state) }
    }

    func nextAlert(for channel: String) throws(InputError) -> Alert? {
        if let alert = try spare.withLock({ spare throws(InputError) in try spare.nextAlert(for: channel) }) {
            return alert
        }
        return try read { state throws(InputError) in try state.nextAlert(for: channel) }
    }

    func remove(_ alert: Alert) throws(InputError) {
        for store in [spare, state] { try store.withLock { state throws(InputError) in try state.remove(alert) } }
    }
}

import Alerting
import Loading
import Model
import State
import Support
import System

/// What one change of the store works with.
package struct Transaction {
    /// The state file. While that cannot be written, an empty one that keeps nothing.
    package let state: StateFile
    /// What is wrong with the state file.
    package let trouble: Gap?
    /// As last read.
    let silences: [Silence]

    /// False if `state` lacks what the state file remembers of chains and changes.
    package var knowsPast: Bool { trouble?.error == nil }
}

/// The state file, shared by the threads of one process. With no path, it lasts only as long as the process.
///
/// A file that is locked, deleted or read-only must not silence the alerts, repeat them or forget an
/// end. So the problems are also kept in a spare file, from which the state file takes them when it works again.
package final class FallbackStore: Sendable {
    /// A route waits this many seconds for the store, and then makes do with what it last read.
    private static let routeTimeout: Double = 0.3

    private let replicas: Locked<Replicas>
    package let path: String?

    package init(path: String?) {
        self.path = path
        replicas = Locked(Replicas(path: path))
    }

    package convenience init(_ loaded: LoadedConfig) { self.init(path: loaded.state.path) }

    /// Throws if the state file is damaged, another program's or from a newer release.
    package func requireKnownFormat() throws(InputError) {
        try replicas.withLock { replicas throws(InputError) in
            replicas.catchUp()
            if let error = replicas.main?.failure, error.kind != .other { throw error }
        }
    }

    /// Why the state file cannot be written at the moment.
    package var failure: InputError? { replicas.withLock { $0.main?.failure } }
    /// False if the last change reached no file, so that a later run will not know of it.
    var isDurable: Bool { replicas.withLock { $0.isDurable } }

    /// Runs `body` as one transaction, and again if the file that it ran on fails. It blocks for a few seconds at most.
    /// With `reportsTrouble`, the caller tells people of the transaction's trouble.
    package func update<Value>(
        reportsTrouble: Bool = false, _ body: (Transaction, inout Problems) throws(InputError) -> Value
    ) throws(InputError) -> Value {
        try replicas.withLock { replicas throws(InputError) in
            let value = try replicas.update(body)
            if reportsTrouble { replicas.noteTroubleReported() }
            return value
        }
    }

    /// The newest problems, whichever process stored them.
    package func read<Value>(_ body: (Problems) -> Value) -> Value {
        replicas.withLock { replicas in
            replicas.catchUp()
            return body(replicas.problems)
        }
    }

    /// The problems as this process last saw them. Nil if the store is busy.
    package func peekAtProblems<Value>(_ body: (Problems) -> Value) -> Value? {
        replicas.withLock(within: FallbackStore.routeTimeout) { body($0.problems) }
    }

    /// Nil if the state file cannot be read at once.
    package func peek<Value>(_ body: (StateFile) throws(InputError) -> Value) -> Value? {
        replicas.withLock(within: FallbackStore.routeTimeout) { replicas in
            replicas.readableFile.flatMap { file in
                file.wait(forLocks: FallbackStore.routeTimeout)
                do throws(InputError) { return try body(file) } catch { return nil }
            }
        }
    }
}

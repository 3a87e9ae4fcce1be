import Alerting
import Loading
import Model
import State
import Support
import System

/// What one change of the store works with.
package struct Transaction {
    /// The state file, or the spare that stands in for it.
    package let state: StateFile
    /// What is wrong with the state file.
    package let trouble: Gap?
    /// False if `state` lacks what the state file remembers of chains, changes and silences.
    package let knowsPast: Bool
}

/// The state file, shared by the threads of one process. With no path, it lasts only as long as the process.
///
/// A file that is locked, deleted, read-only or on a full disk must not silence the alerts, repeat them or forget an
/// end. So the problems are also kept in a spare file, which stands in until the state file takes changes again.
package final class FailoverStore: Sendable {
    /// A route waits this many seconds for the store, and then makes do with what it last read.
    private static let routePatience: Double = 0.3

    private let replicas: Locked<Replicas>
    package let path: String?

    package init(path: String?, environment: [String: String]) {
        let runtime = environment["RUNTIME_DIRECTORY"]?.split(separator: ":").first.map(String.init)
        let folder = (runtime ?? environment["TMPDIR"] ?? "/tmp").joining("pinwatch-\(ThisProcess.user)")
        self.path = path
        replicas = Locked(Replicas(path: path, temporaryFolder: folder))
    }

    convenience init(_ loaded: LoadedConfig) {
        self.init(path: loaded.state.path, environment: loaded.options.environment)
    }

    /// Throws if the state file is damaged, another program's or from a newer release.
    package func requireKnownFormat() throws(InputError) {
        try replicas.withLock { replicas throws(InputError) in
            replicas.catchUp()
            if let error = replicas.main?.failure, error.isLastingStateError { throw error }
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
        replicas.withLock(within: FailoverStore.routePatience) { body($0.problems) }
    }

    /// Nil if the state file cannot be read at once.
    package func peek<Value>(_ body: (StateFile) throws(InputError) -> Value) -> Value? {
        replicas.withLock(within: FailoverStore.routePatience) { replicas in
            replicas.readableFile.flatMap { file in
                file.wait(forLocks: FailoverStore.routePatience)
                return try? body(file)
            }
        }
    }
}

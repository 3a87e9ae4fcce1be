import State
import Support
import System

/// The state file or its spare, and whether it can be used at the moment.
final class Replica {
    /// Seconds between two tries of a file that has failed, and seconds to wait for its lock on such a try.
    private static let retryPeriod: Double = 1
    private static let retryTimeout: Double = 0.05
    /// Seconds to wait for a lock.
    private static let stateFileTimeout: Double = 3
    private static let spareTimeout: Double = 10

    let isSpare: Bool
    let path: String
    /// It may be open for reading though it has failed.
    private(set) var file: StateFile?
    private(set) var failure: InputError?
    /// The file has been deleted or replaced since it was opened.
    var wasReplaced: Bool = false
    private var identity: [UInt]?
    private var nextTry: Double = 0

    init(path: String, isSpare: Bool) {
        self.isSpare = isSpare
        self.path = path
    }

    /// Only pinwatch locks a spare, and its holder is worth waiting for: it may be waiting for the state file.
    private var timeout: Double {
        guard failure == nil else { return Replica.retryTimeout }
        return isSpare ? Replica.spareTimeout : Replica.stateFileTimeout
    }

    var exists: Bool { Files.exists(path) }
    var isDue: Bool { failure == nil || steadySeconds() >= nextTry }

    /// Opens the file that has its name now, and makes one if there is none.
    func open() throws(InputError) -> StateFile {
        if file != nil, Files.identity(path) != identity || Files.size(path) == 0 {
            wasReplaced = true
            file = nil
        }
        let open = if let file, !file.isCopy { file } else { try opened() }
        file = open
        open.wait(forLocks: timeout)
        return open
    }

    /// Starts a transaction. Nil if the file cannot be written.
    func begin() -> StateFile? {
        guard isDue else { return nil }
        do throws(InputError) {
            let open = try open()
            try Files.requireWritable(path)
            try open.begin()
            return open
        } catch {
            fail(error)
            return nil
        }
    }

    func fail(_ error: InputError) {
        file?.rollBack()
        failure = error
        nextTry = steadySeconds() + Replica.retryPeriod
        file?.wait(forLocks: timeout)
        // A damaged spare is deleted, so that a sound one can take its place.
        if isSpare, error.kind == .damaged {
            file = nil
            Files.remove(path)
        }
    }

    func recover() { failure = nil }

    private func opened() throws(InputError) -> StateFile {
        try Files.makeFolder(path.folder)
        Files.makePrivateFile(path)
        let open = try StateFile(path: path, timeout: timeout)
        identity = Files.identity(path)
        return open
    }
}

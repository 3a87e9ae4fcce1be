import State
import Support
import System

/// One of the files that hold the problems, and whether it can be used at the moment.
final class Replica {
    enum Role {
        case stateFile
        /// Beside the state file.
        case spare
        /// In a temporary folder, for when the state file's own cannot be written.
        case temporary
        case memory
    }

    /// Seconds between two tries of a file that has failed, and seconds to wait for its lock on such a try.
    private static let retryPeriod: Double = 1
    private static let retryPatience: Double = 0.05
    /// Seconds to wait for a lock.
    private static let stateFilePatience: Double = 3
    private static let sparePatience: Double = 10

    let role: Role
    let path: String?
    /// It may be open for reading though it has failed.
    private(set) var file: StateFile?
    private(set) var failure: InputError?
    /// The connection to a file that has been deleted or replaced since it was opened.
    var orphan: StateFile?
    private var identity: [UInt]?
    private var nextTry: Double = 0

    init(_ role: Role, path: String?) {
        self.role = role
        self.path = path
    }

    /// Only pinwatch locks a spare, and its holder is worth waiting for: it may be waiting for the state file.
    private var patience: Double {
        guard failure == nil else { return Replica.retryPatience }
        return role == .stateFile ? Replica.stateFilePatience : Replica.sparePatience
    }

    var exists: Bool { path.map(Files.exists) ?? (file != nil) }
    var isDue: Bool { failure == nil || steadySeconds() >= nextTry }

    /// Opens the file that has its name now, and makes one if there is none.
    func open() throws(InputError) -> StateFile {
        if let path, file != nil, Files.identity(path) != identity || Files.size(path) == 0 {
            orphan = role == .stateFile ? file : nil
            file = nil
        }
        let open = if let file { file } else { try opened() }
        file = open
        open.wait(forLocks: patience)
        return open
    }

    /// Starts a transaction. Nil if the file cannot be written.
    func begin() -> StateFile? {
        guard isDue else { return nil }
        do throws(InputError) {
            let open = try open()
            if let path { try Files.requireWritable(path) }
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
        file?.wait(forLocks: patience)
        // A damaged spare is deleted, so that a sound one can take its place.
        if role != .stateFile, error.isDamagedStateFile { discard() }
    }

    func recover() { failure = nil }

    func discard() {
        file = nil
        path.map(Files.remove)
    }

    private func opened() throws(InputError) -> StateFile {
        guard let path else { return try StateFile(path: nil) }
        try role == .temporary ? Files.makePrivateFolder(path.folder) : Files.makeFolder(path.folder)
        if role != .stateFile { Files.makePrivateFile(path) }
        let open = try StateFile(path: path, patience: patience)
        identity = Files.identity(path)
        return open
    }
}

import CLinux
import FoundationEssentials
import Glibc
import Model
import PKI
import Support
import System

/// Makes one action's changes, and first saves what each replaces. Only one action changes files at a time.
///
/// Every step leaves a working server, so an action that was killed is simply run again.
package final class Journal {
    package struct Record: Codable, Sendable {
        package struct Step: Codable, Sendable {
            package let before: [FileState]
            package let after: [FileState]
        }

        package let action: String
        package var hosts: [String]
        package let by: String
        package internal(set) var steps: [Step] = []
        /// The folders that it made, which hold keys.
        package internal(set) var madeFolders: [String] = []
        /// Only in the journals of 0.2.0, whose guard pointed web servers at an install folder.
        package var reloads: [String] = []
        package internal(set) var isUndone: Bool = false
    }

    private static let recordName: String = "journal.json"

    private let home: String
    private let descriptor: Int32
    private var folder: String?
    private var installs: [(target: InstallTarget, earlier: String?)] = []
    package var record: Record

    /// Waits for any other action that keeps its records in `home`, and finishes a step that one of them left half made.
    package init(_ action: String, hosts: [String], by person: String, in home: String) throws(InputError) {
        try Files.makeFolder(home.folder)
        try Files.makePrivateFolder(home)
        self.home = home
        record = Record(action: action, hosts: hosts, by: person)
        descriptor = open(home, O_RDONLY | O_DIRECTORY | O_CLOEXEC)
        guard descriptor >= 0, flock(descriptor, LOCK_EX) == 0 else {
            throw InputError(file: home, "cannot be locked: \(systemError())")
        }
        for (_, earlier) in try Journal.records(in: home).prefix(1) {
            for step in earlier.steps where step.after.isHalfWritten { try step.after.writeTogether() }
        }
    }

    deinit { close(descriptor) }

    /// Lets other actions go on, while this one waits for servers.
    package func unlock() { flock(descriptor, LOCK_UN) }

    /// Newest first.
    package static func records(in home: String) throws(InputError) -> [(folder: String, record: Record)] {
        try folders(in: home).filter { Files.exists($0.joining(recordName)) }.map { folder throws(InputError) in
            let file = try Files.read(folder.joining(recordName))
            guard let record = try? JSONDecoder().decode(Record.self, from: Data(file.bytes)) else {
                throw InputError(file: file.name, "is damaged; move its folder away")
            }
            return (folder, record)
        }
    }

    /// The folders in which actions have kept pairs, newest first.
    package static func folders(in home: String) -> [String] {
        Files.namesIfListable(in: home).reversed().map(home.joining)
    }

    /// This action's own folder.
    package func workFolder() throws(InputError) -> String {
        if let folder { return folder }
        let made = home.joining("\(Files.nextSerialNumber(in: home))-\(record.action.replacing(" ", with: "-"))")
        try Files.makeFolder(made, mode: 0o700)
        folder = made
        return made
    }

    package var hasChangedFiles: Bool { !record.steps.isEmpty || !installs.isEmpty }

    /// Changes these files at one moment.
    package func write(_ states: [FileState]) throws(InputError) {
        let before = try states.map { state throws(InputError) in try state.present() }
        guard
            zip(before, states).contains(where: {
                $0.content != $1.content || $0.access != $1.access && $1.bytes != nil
            })
        else { return }
        record.steps.append(Record.Step(before: before, after: states))
        try Journal.save(record, in: try workFolder())
        try states.writeTogether()
    }

    package func install(_ pair: PairBytes, to target: InstallTarget, password: String?) throws(InputError) {
        guard !target.holds(pair, password: password) else { return }
        if !target.isFile { try willMake(folder: target.folder) }
        installs.append((target, try InstallFolder(locking: target).install(pair, password: password)))
    }

    /// Notes a folder that is still absent, so that an undo takes it away.
    package func willMake(folder: String) throws(InputError) {
        guard !Files.exists(folder) else { return }
        record.madeFolders.append(Files.absolute(folder))
        try Journal.save(record, in: try workFolder())
    }

    /// Keeps a pair, so that `rollback` finds it.
    package func keep(_ pair: PairBytes) throws(InputError) {
        let name = String(pair.leaf.fingerprint.digest.hex.prefix(16))
        try Files.write(pair.combined, to: try workFolder().joining(name + ".pem"), mode: 0o600)
    }

    /// Takes back all that this action has changed so far. The pairs that it has installed stay among the earlier ones.
    package func undo() throws(InputError) {
        flock(descriptor, LOCK_EX)
        defer { unlock() }
        var failure = restoreSteps()
        if failure != nil, let folder {
            // On a full disk, the record has taken the room that the steps had.
            Files.remove(folder.joining(Journal.recordName))
            failure = restoreSteps()
            do { if failure != nil { try Journal.save(record, in: folder) } } catch { failure = error }
        }
        for (target, earlier) in installs.reversed() {
            do { try InstallFolder(locking: target).restore(earlier) } catch { failure = failure ?? error }
        }
        installs = []
        if let failure { throw failure }
        if let folder { try Journal.markUndone(record, in: folder) }
    }

    /// A step that never took effect needs no room on the disk, and one that fails does not stop the others.
    private func restoreSteps() -> InputError? {
        var failure: InputError?
        for step in record.steps.reversed() where !step.before.allSatisfy(\.isPresent) {
            do { try step.before.writeTogether() } catch { failure = failure ?? error }
        }
        return failure
    }

    /// The files of an earlier action as they would be without it, in the order in which to write them.
    package static func reversal(of record: Record) throws(InputError) -> [FileState] {
        try record.steps.reversed().flatMap { zip($0.before, $0.after) }.map { old, new throws(InputError) in
            try FileState.reverting(from: new, to: old)
        }
    }

    /// Notes that an action has been undone. The folders that it made move beside its record, so that no key is lost,
    /// except those in `keeping`.
    package static func markUndone(_ undone: Record, in folder: String, keeping: [String] = []) throws(InputError) {
        var record = undone
        record.isUndone = true
        // With no room for the new record, the old one must not stand.
        do { try save(record, in: folder) } catch {
            Files.remove(folder.joining(recordName))
            if Files.exists(folder.joining(recordName)) { throw error }
        }
        for made in record.madeFolders where Files.exists(made) && !keeping.contains(made) {
            let name = "\(Files.nextSerialNumber(in: folder))-\(made.fileName)"
            // One that cannot be moved stays where it is, with its keys.
            do { try FileManager.default.moveItem(atPath: made, toPath: folder.joining(name)) } catch { continue }
            rmdir(made.folder)
        }
    }

    private static func save(_ record: Record, in folder: String) throws(InputError) {
        try Files.write(
            Array((try? JSONEncoder().encode(record)) ?? Data()), to: folder.joining(recordName), mode: 0o600)
        Files.sync(folder: folder)
    }
}

extension FileState {
    /// False also if that cannot be seen.
    fileprivate var isPresent: Bool { do { return try present().content == content } catch { return false } }
}

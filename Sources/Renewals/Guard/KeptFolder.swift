import FoundationEssentials
import Model
import PKI
import Servers
import Support
import System

/// A pair that is on this machine, with what else the client had beside it if that was kept.
package struct StoredPair {
    package enum Status: String, CaseIterable {
        /// The hook or an action has let it into service.
        case accepted
        /// The client had it, and nothing judged it.
        case seen
        /// The hook or `rollback` has taken it out.
        case held
    }

    /// Stored as JSON, so a new member must be optional.
    struct Notes: Codable {
        /// The client's settings that choose its CA.
        var authority: [String: String]
        /// When the client meant to renew it, if the client states that.
        var due: Date?
    }

    /// Leaf first.
    package let certificates: [Certificate]
    package let key: KeyFile
    package var status: Status = .seen
    /// Its folder among the kept pairs.
    var folder: String?

    package init(_ certificates: [Certificate], key: KeyFile) {
        self.certificates = certificates
        self.key = key
    }

    package var leaf: Certificate { certificates[0] }
    package var isWhole: Bool { key.key == leaf.key }
    package var chainPath: String? { folder?.joining(KeptFolder.chainName) }
    package func isSame(as other: StoredPair) -> Bool { name == other.name }
    var name: String { fingerprint(of: [leaf.fingerprint.base64, key.key.pin.base64]) }
}

/// pinwatch's own folder for one lineage. It lies among the ACME client's files and belongs to the client's user, so
/// the hook can use it wherever it runs. Only that user can enter it.
package struct KeptFolder {
    static let name: String = ".pinwatch"
    static let chainName: String = "fullchain.pem"
    private static let keyName: String = "privkey.pem"
    private static let notesName: String = "notes.json"
    /// Past this many, a pair goes if it was refused, or if a newer one has its key.
    private static let mostPairs: Int = 12

    package let path: String
    let user: Account

    /// Its presence says that the lineage should be guarded.
    var markPath: String { path.joining("guarded") }
    package var holdPath: String { path.joining("hold.json") }
    private var retryPath: String { path.joining("retry") }
    private var pairsPath: String { path.joining("pairs") }

    package var exists: Bool { Files.isFolder(path) }

    /// The folders of the pairs, the last that was kept first. Each is named `NUMBER-STATUS-NAME`.
    private var entries: [(path: String, status: StoredPair.Status, name: String)] {
        Files.namesIfListable(in: pairsPath).reversed().compactMap { entry in
            let parts = entry.split(separator: "-").map(String.init)
            guard parts.count == 3, let status = StoredPair.Status(rawValue: parts[1]) else { return nil }
            return (pairsPath.joining(entry), status, parts[2])
        }
    }

    /// The last that was kept comes first. A damaged one is no pair to go back to.
    func pairs() -> [StoredPair] {
        user.acting {
            entries.compactMap { entry in
                guard let key = Lineage.key(at: entry.path.joining(KeptFolder.keyName)),
                    let chain = KeyMaterial.ifUsable(at: entry.path.joining(KeptFolder.chainName))?.leafFirst,
                    !chain.isEmpty
                else { return nil }
                var pair = StoredPair(chain, key: key)
                pair.status = entry.status
                pair.folder = entry.path
                return pair
            }
        }
    }

    func state(of lineage: Lineage) -> GuardState {
        var state = GuardState()
        guard Files.exists(path) else { return state }
        guard ![path, pairsPath].contains(where: Files.isDenied) else {
            state.gap = .lineageSkipped(InputError(file: path, "is closed to this user"))
            return state
        }
        state.isSetUp = Files.exists(markPath)
        state.hasPair = entries.contains { $0.status != .held }
        guard let leaf = lineage.leafInUse ?? lineage.leaf else { return state }
        let name = lineage.key.map { StoredPair([leaf], key: $0).name }
        state.isPresentAccepted = name != nil && entries.first { $0.status == .accepted }?.name == name
        do { state.hold = try hold().flatMap { $0.isOpen(with: leaf) ? $0 : nil } } catch {
            state.gap = .unreadable(.renewal, error)
        }
        return state
    }

    package func make() throws(InputError) {
        try user.acting { () throws(InputError) in
            try Files.makeFolder(path, mode: 0o700)
            Files.sync(folder: path, access: FileAccess(mode: 0o700))
        }
    }

    /// Makes it the last that was kept. One that is there keeps its CA and its other files, and is never merely `seen`.
    func keep(_ pair: StoredPair, as status: StoredPair.Status, notes: StoredPair.Notes?, companions: [String])
        throws(InputError)
    {
        try make()
        try user.acting { () throws(InputError) in
            try Files.makeFolder(pairsPath, mode: 0o700)
            let name = pairsPath.joining("\(Files.nextSerialNumber(in: pairsPath))-\(status.rawValue)-\(pair.name)")
            if let known = entries.first(where: { $0.name == pair.name }) {
                if var keptNotes = self.notes(in: known.path), let due = notes?.due, keptNotes.due != due,
                    status == .seen
                {
                    keptNotes.due = due
                    try write(keptNotes, to: known.path.joining(KeptFolder.notesName))
                }
                if status == .seen || (known.status == status && known.path == entries.first?.path) { return }
                return try Files.move(known.path, to: name)
            }
            let draft = try Files.makeUniqueFolder(in: pairsPath, prefix: ".new.")
            defer { Files.remove(draft) }
            let copies =
                [(pair.key.path, KeptFolder.keyName)] + companions.filter(Files.exists).map { ($0, $0.fileName) }
            for (source, copy) in copies {
                try Files.write(try Files.read(source, mayBeEmpty: true).bytes, to: draft.joining(copy), mode: 0o600)
            }
            guard Lineage.key(at: draft.joining(KeptFolder.keyName))?.key == pair.key.key else {
                throw InputError(file: pair.key.path, "changed while it was read")
            }
            let chain = Array(pair.certificates.map(\.pem).joined().utf8)
            try Files.write(chain, to: draft.joining(KeptFolder.chainName), mode: 0o600)
            if let notes { try write(notes, to: draft.joining(KeptFolder.notesName)) }
            try Files.move(draft, to: name)
            prune()
        }
    }

    /// Damaged notes must not keep their pair from being put back.
    func notes(in folder: String) -> StoredPair.Notes? {
        do { return try read(folder.joining(KeptFolder.notesName)) } catch { return nil }
    }

    private func prune() {
        var keys: Set<[UInt8]?> = []
        for (index, entry) in entries.enumerated() {
            let key = Files.readIfPossible(entry.path.joining(KeptFolder.keyName))?.bytes
            let isSpare = entry.status == .held || !keys.insert(key).inserted
            if index >= KeptFolder.mostPairs, isSpare { Files.remove(entry.path) }
        }
    }

    package func hold() throws(InputError) -> Hold? { try read(holdPath) }

    /// A damaged record must not keep a pair from being put back, and `check` reports it.
    package var holdIfReadable: Hold? { do { return try hold() } catch { return nil } }

    package func save(_ hold: Hold?) throws(InputError) {
        guard let hold else { return user.acting { Files.remove(holdPath) } }
        try write(hold, to: holdPath)
    }

    /// When a renewal that could not be installed is to be tried again. Nil if there is none.
    package func retry() throws(InputError) -> Date? { try read(retryPath) }

    package func save(retry time: Date?) throws(InputError) {
        guard let time else { return user.acting { Files.remove(retryPath) } }
        try make()
        try write(time, to: retryPath)
    }

    /// An empty folder in which the client's user can work.
    package func makeWorkFolder(_ purpose: String) throws(InputError) -> String {
        try make()
        return try user.acting { () throws(InputError) in
            // A killed run leaves its folder, with a key in it.
            for old in Files.namesIfListable(in: path) where old.hasPrefix(purpose + ".") {
                let isStale = Files.modified(path.joining(old)).map { $0.timeIntervalSinceNow < -.hour } ?? false
                if isStale { Files.remove(path.joining(old)) }
            }
            return try Files.makeUniqueFolder(in: path, prefix: purpose + ".")
        }
    }

    /// Removes a work folder, and this one too if it then holds nothing.
    package func remove(_ work: String) {
        user.acting {
            Files.remove(work)
            for folder in [path, path.folder].filter({ $0.contains(KeptFolder.name) })
            where Files.namesIfListable(in: folder).isEmpty {
                Files.remove(folder)
            }
        }
    }

    private func read<Value: Decodable>(_ file: String) throws(InputError) -> Value? {
        guard Files.exists(file) else { return nil }
        let bytes = try user.acting { () throws(InputError) in try Files.read(file).bytes }
        guard let value = try? JSONDecoder().decode(Value.self, from: Data(bytes)) else {
            throw InputError(file: file, "is damaged; delete it")
        }
        return value
    }

    private func write(_ value: some Encodable, to file: String) throws(InputError) {
        guard let data = try? JSONEncoder().encode(value) else { throw InputError(file: file, "cannot be encoded") }
        try user.acting { () throws(InputError) in try Files.write(Array(data), to: file, mode: 0o600) }
    }
}

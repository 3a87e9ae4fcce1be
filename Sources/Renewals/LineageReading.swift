import Documents
import Model
import PKI
import Support
import System

/// What the readers of all clients share.
extension Lineage {
    /// The certificates in a file, leaf first. None if it is absent.
    static func certificates(at path: String) throws -> [Certificate] {
        Files.exists(path) ? try KeyMaterial(try Files.read(path)).leafFirst : []
    }

    /// Nil if the key is absent, damaged or not for this user to read.
    static func key(at path: String) -> KeyFile? {
        (try? KeyMaterial(try Files.read(path))).flatMap { $0.privateKey == nil ? nil : $0.keyFile }
    }

    mutating func readKey(at path: String) {
        keyPath = path
        key = Lineage.key(at: path)
    }

    /// For a key that lies in a larger file, and so cannot be named in a command that copies it.
    mutating func readKey(embeddedIn file: InputFile) {
        keyPath = file.name
        key = (try? KeyMaterial(file))?.privateKey.map { KeyFile(path: file.name, key: $0, isPrivate: false) }
    }

    /// With one half of the pair gone, the client fails or starts afresh, so reuse alone says nothing.
    mutating func keepKey(_ reason: String) {
        if let keyPath, leaf != nil, key == nil {
            return leaveOpen("Key reuse is on, but \(keyPath) is absent, damaged or closed to this user.")
        }
        if let keyPath, leaf == nil, key != nil {
            return leaveOpen("Key reuse is on, but there is no certificate beside \(keyPath).")
        }
        nextKey = .kept(key?.key ?? leaf?.key)
        self.reason = reason
    }

    mutating func makeNewKey(_ reason: String) {
        nextKey = .fresh
        self.reason = reason
    }

    mutating func leaveOpen(_ reason: String) {
        nextKey = .unknown
        self.reason = reason
    }

    mutating func fail(at place: Place, _ cause: String, fix: String) {
        failure =
            failure
            ?? SourceProblem(.renewalWillFail, at: place, "\(client) will not renew \(name): \(cause).", fix: fix)
    }

    mutating func readHookScript(at path: String) {
        if Files.isDenied(path) { skipped.append(path) } else { readHook((try? Files.read(path).text()) ?? "") }
    }

    /// Notes the folder that a hook command installs to, if it is pinwatch's.
    mutating func readHook(_ command: String) {
        let words = ShellText.commands(in: command, file: "").map(\.words).first {
            $0.contains("hook") && $0.contains { $0.hasPrefix("--install-to") }
        }
        installTo =
            words?.values(of: "--install-to").last.flatMap { $0.hasPrefix("/") && !$0.contains("$") ? $0 : nil }
            ?? installTo
    }
}

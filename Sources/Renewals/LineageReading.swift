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

    /// dehydrated takes a link of this name for the program itself.
    mutating func readHookScript(at path: String) {
        if path.fileName == "pinwatch-hook", !Files.starts(path, with: "#!") { hook = path.shellWord }
        guard !Files.isDenied(path) else { return skipped.append(path) }
        guard Files.isExecutable(path), let text = try? Files.read(path).text() else { return }
        if readHookCall(in: text) { hook = path.shellWord }
    }

    /// A shell command that the client runs after a renewal. The scripts that it names by their full path count too.
    mutating func readHook(_ command: String) {
        if readHookCall(in: command) { return hook = command }
        for words in ShellText.commands(in: command, file: "").map(\.words) {
            let program = words.first { !["sh", "bash", "exec", "sudo"].contains($0.fileName) }
            if let program, program.hasPrefix("/") { readHookScript(at: program) }
        }
    }

    /// Call it once every place for a hook has been read.
    mutating func concludeHooks(skippedBefore: Int) { lacksHook = hook == nil && skipped.count == skippedBefore }

    /// Whether `text` runs `pinwatch hook`. It notes the folder that this installs to.
    private mutating func readHookCall(in text: String) -> Bool {
        let call = ShellText.commands(in: text, file: "").map(\.words).first { words in
            guard !["echo", "printf", "logger", "true", ":"].contains(words.first?.fileName) else { return false }
            return words.contains { $0.fileName == "pinwatch-hook" }
                || zip(words, words.dropFirst()).contains { $0.lowercased().contains("pinwatch") && $1 == "hook" }
        }
        installTo =
            call?.values(of: "--install-to").last.flatMap { $0.hasPrefix("/") && !$0.contains("$") ? $0 : nil }
            ?? installTo
        if call?.contains("--force") == true {
            bypasses.append(
                SourceProblem(
                    .hookIneffective, at: Place(origin),
                    "\(client) runs the hook with --force, so no renewal is ever held back.",
                    fix: "Take --force out of the hook's command."))
        }
        let program = call?.first { $0.fileName.hasPrefix("pinwatch") }
        isHookProgramMissing =
            isHookProgramMissing
            || program.map { $0.hasPrefix("/") && !$0.contains("$") && !Files.isExecutable($0) } ?? false
        return call != nil
    }
}

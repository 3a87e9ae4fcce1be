import Documents
import Model
import PKI
import Servers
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
        KeyMaterial.ifUsable(at: path).flatMap { $0.privateKey == nil ? nil : $0.keyFile }
    }

    /// The certificates that the client has revoked have names with this ending.
    mutating func readRevoked(in folder: String, ending: String) {
        do {
            for path in try Files.paths(in: folder) where path.hasSuffix(ending) {
                revoked += try Lineage.certificates(at: path).prefix(1)
            }
        } catch {
            skipped.append(folder)
        }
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
        if path.fileName == "pinwatch-hook", !Files.starts(path, with: "#!") { hooks.append(path.shellWord) }
        guard !Files.isDenied(path) else { return skipped.append(path) }
        if path.contains("/\(KeptFolder.name)/"), !Files.isExecutable(path) {
            let message = "\(client) is set to run the guard's script \(path), which is gone or cannot be run."
            bypasses.append(SourceProblem(.hookIneffective, at: place, message, fix: ""))
        }
        guard Files.isExecutable(path), !Files.isCompiled(path) else { return }
        do { if readHookCalls(in: try Files.read(path).text()) { hooks.append(path.shellWord) } } catch {
            skipped.append(path)
        }
    }

    /// A shell command that the client runs after a renewal. The scripts that it names by their full path count too.
    mutating func readHook(_ command: String) {
        for words in ShellText.commands(in: command, file: "").map(\.words) {
            let program = words.first { !["sh", "bash", "exec", "sudo"].contains($0.fileName) }
            if let program, program.hasPrefix("/"), program.fileName != "pinwatch" { readHookScript(at: program) }
        }
        if readHookCalls(in: command) { hooks.append(command) }
    }

    /// Call it once every place for a hook has been read.
    mutating func concludeHooks(skippedBefore: Int) { lacksHook = hook == nil && skipped.count == skippedBefore }

    mutating func noteEarlierDeployment(_ what: String, at place: Place) {
        earlierDeployment = SourceProblem(
            .hookIneffective, at: place,
            "\(client) runs \(what) before pinwatch's hook, so that gets a refused renewal.",
            fix: "")
    }

    /// Whether `text` runs `pinwatch hook`. It notes the folder that this installs to.
    private mutating func readHookCalls(in text: String) -> Bool {
        let commands = ShellText.commands(in: text, file: "").map(\.words)
        let calls = commands.filter { words in
            guard !["echo", "printf", "logger", "true", ":"].contains(words.first?.fileName) else { return false }
            return words.contains { $0.fileName == "pinwatch-hook" }
                || zip(words, words.dropFirst()).contains { $0.lowercased().contains("pinwatch") && $1 == "hook" }
        }
        let words = calls.flatMap(\.self)
        installTo = words.values(of: "--install-to").last { $0.hasPrefix("/") && !$0.contains("$") } ?? installTo
        if words.contains("--force") {
            bypasses.append(
                SourceProblem(
                    .hookIneffective, at: Place(origin),
                    "\(client) runs the hook with --force, so no renewal is ever held back.",
                    fix: "Take --force out of the hook's command."))
        }
        let assigned = calls.isEmpty ? [] : commands.compactMap { $0[0].removingPrefix("pinwatch=") }
        let programs =
            assigned
            + calls.compactMap { words in words.prefix { $0 != "hook" }.first { $0.fileName.hasPrefix("pinwatch") } }
        missingProgram =
            missingProgram ?? programs.first { $0.hasPrefix("/") && !$0.contains("$") && !Files.isExecutable($0) }
        return !calls.isEmpty
    }
}

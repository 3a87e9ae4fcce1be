import Documents
import OSSupport
import PKI
import PinCore

/// One ACME client's files.
protocol ClientFiles {
    /// Where the client keeps them unless told otherwise.
    static func usualPlaces(on machine: Machine) -> [String]
    /// Nil if the folder is not this client's.
    static func lineages(inFolder path: String, on machine: Machine) throws -> [Lineage]?
    /// Nil if the file is not this client's.
    static func lineages(in file: InputFile, on machine: Machine) throws -> [Lineage]?
}

/// What the readers of all clients share.
extension Lineage {
    /// The certificates in a file, leaf first. None if it is absent.
    static func certificates(at path: String) throws -> [Certificate] {
        Files.exists(path) ? try KeyMaterial(try Files.read(path)).leafFirst : []
    }

    /// Nil if the key is absent or not for this user to read. The certificate then stands for it.
    static func key(at path: String) -> KeyFile? {
        (try? KeyMaterial(try Files.read(path))).flatMap { $0.privateKey == nil ? nil : $0.keyFile }
    }

    mutating func keepKey(_ reason: String) { (nextKey, self.reason) = (.kept(key?.key ?? leaf?.key), reason) }
    mutating func makeNewKey(_ reason: String) { (nextKey, self.reason) = (.fresh, reason) }
    mutating func leaveOpen(_ reason: String) { (nextKey, self.reason) = (.unknown, reason) }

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

import FoundationEssentials
import Model
import PKI
import Servers
import Support
import System

/// An ACME client whose files pinwatch can change.
protocol ChangeableClient: ACMEClient {
    /// It keeps earlier pairs itself, and forgets them when a lineage is deleted.
    static var hasArchive: Bool { get }
    /// The settings that choose its CA and its chain, and then those that only go with them.
    static var authoritySettings: [String] { get }
    /// The setting under which it fails, if the key on disk is not of the type in its other settings.
    static var strictReuseSetting: String? { get }

    static func keptFolder(of lineage: Lineage) -> String
    static func settings(of lineage: Lineage, on machine: Machine) throws -> ClientSettings
    static func lock(of lineage: Lineage, on machine: Machine) throws -> ForeignLock.Kind?
    /// The scheduled commands that renew the lineage.
    static func runs(of lineage: Lineage, on machine: Machine) -> [ScheduledRun]

    /// The files of the pair that it has, which a server may be reading. The chain's is first, and the key's second.
    static func livePaths(of lineage: Lineage) -> [String]
    /// Its other files that belong to a pair.
    static func companions(of lineage: Lineage) -> [String]
    /// The steps that make `pair` its present one. `version` is the chain file of a renewal that is still under way.
    static func adopt(_ pair: PairBytes, into lineage: Lineage, version: String?, on machine: Machine) throws
        -> [[FileState]]

    /// Whether the lineage can have a key of this type.
    static func canHold(_ kind: PublicKey.Kind, in lineage: Lineage) -> Bool
    /// Makes it renew with the key on disk, which is of type `kind`.
    static func keepKey(of lineage: Lineage, kind: PublicKey.Kind, in edits: inout TextEdits, on machine: Machine)
        throws
    /// For a client that renews on a day which it has saved, whatever the certificate says.
    static func renewalSettings(for leaf: Certificate, due: Date) -> [String: String]
    /// Settings under which it orders nothing before `end`, and which lapse by themselves. `isDue` tells whether it
    /// would otherwise renew `leaf` before then.
    static func pauseSettings(until end: Date, for leaf: Certificate, isDue: Bool) -> [String: String]

    /// Makes it run `script` after a renewal and before any other hook. Returns the script's path.
    static func addHook(_ script: HookScript, to lineage: Lineage, in edits: inout TextEdits, on machine: Machine)
        throws -> String
    /// Takes the script out of settings that the client has rewritten since.
    static func removeHook(from lineage: Lineage, in edits: inout TextEdits) throws
    /// How it would call its hook for the pair that it has.
    static func hookInput(for lineage: Lineage) -> (arguments: [String], variables: [String: String])
    /// What it runs for a renewal, apart from the order.
    static func deployment(of lineage: Lineage, on machine: Machine) throws -> [ClientCommand]
    /// Makes the shell commands `lines` run after each renewal, when it has no other hook that `addHook` must keep.
    static func addReload(_ lines: [String], to lineage: Lineage, in edits: inout TextEdits) throws

    /// Makes a lineage in the empty folder `work` that has `pair` and deploys nothing. Returns where to find it.
    static func copy(_ lineage: Lineage, holding pair: PairBytes, to work: String, on machine: Machine) throws -> String
    /// The scheduled renewal, forced and on that copy.
    static func order(_ pair: PairBytes, like lineage: Lineage, in work: String, on machine: Machine) throws -> Order
    /// The command that orders `names` for the key on disk, if the next renewal would not ask for them by itself.
    static func command(ordering names: [String], for lineage: Lineage, kind: PublicKey.Kind) throws -> String?
}

extension ChangeableClient {
    static var authoritySettings: [String] { [] }
    static var strictReuseSetting: String? { nil }
    static func canHold(_ kind: PublicKey.Kind, in lineage: Lineage) -> Bool { true }
    static func lock(of lineage: Lineage, on machine: Machine) throws -> ForeignLock.Kind? { nil }
    static func companions(of lineage: Lineage) -> [String] { [] }
    static func renewalSettings(for leaf: Certificate, due: Date) -> [String: String] { [:] }
    static func removeHook(from lineage: Lineage, in edits: inout TextEdits) throws {}
    static func command(ordering names: [String], for lineage: Lineage, kind: PublicKey.Kind) throws -> String? { nil }

    /// The script in the kept folder, for the clients that have no folder of hooks.
    static func scriptPath(of lineage: Lineage) -> String { keptFolder(of: lineage).joining("hook") }
    static func reloadPath(of lineage: Lineage) -> String { keptFolder(of: lineage).joining("reload") }
    /// The line of that script which runs a reload that the guard has added.
    static func reloadLine(of lineage: Lineage) -> String {
        let path = reloadPath(of: lineage).shellWord
        return unlessRehearsed("[ ! -x \(path) ] || \(path)")
    }

    static func addReload(_ lines: [String], to lineage: Lineage, in edits: inout TextEdits) throws {
        try edits.write(reloadPath(of: lineage), HookScript.heading + lines, mode: 0o700)
    }

    /// The scheduled program, or else the one on the `PATH`.
    static func program(of run: ScheduledRun?, on machine: Machine) -> String {
        let written = run.flatMap { $0.expanded($0.words[0]) } ?? name
        guard !written.contains("/") else { return written }
        let path = [run?.variables["PATH"], machine.environment["PATH"], "/usr/local/bin:/snap/bin"].compactMap(\.self)
        return Files.program(written, environment: ["PATH": path.joined(separator: ":")])
    }
}

/// A run of an ACME client that gets one certificate.
package struct Order: Sendable {
    package var command: ClientCommand
    /// Where the chain is afterwards.
    package let chain: String
}

extension Lineage {
    /// The folder that holds its key.
    var keyFolder: String { Files.absolute(keyPath ?? "").folder }

    func requireSettingsFile() throws(InputError) -> String {
        guard let settingsFile else {
            throw InputError(place, "\(client)'s config was not found; name it as the endpoint's `renewal`")
        }
        return Files.absolute(settingsFile)
    }
}

extension PairBytes {
    /// What certbot and dehydrated call the four files of a pair, in the order of `parts`.
    static let partNames: [String] = ["fullchain", "privkey", "cert", "chain"]

    var parts: [[UInt8]] { [chain, key, leafPEM, issuersPEM] }
    var leafPEM: [UInt8] { Array(leaf.pem.utf8) }
    package var issuersPEM: [UInt8] { Array(certificates.dropFirst().map(\.pem).joined().utf8) }

    /// As a PKCS#12 file.
    func keystore(password: String) throws(InputError) -> [UInt8] {
        try files(as: .pkcs12, password: password, inPlaceOf: nil)[0]
    }
}

/// A line of a hook script that a rehearsal leaves out.
func unlessRehearsed(_ command: String) -> String { "[ -n \"$\(HookScript.rehearsalVariable)\" ] || \(command)" }

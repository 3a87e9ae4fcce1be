import Model
import PKI
import Servers
import Support
import System

/// An ACME client whose files pinwatch can change.
protocol ChangeableClient: ACMEClient {
    /// Makes it renew with the key on disk, which is of type `kind`.
    static func keepKey(of lineage: Lineage, kind: PublicKey.Kind, in edits: inout TextEdits, on machine: Machine)
        throws
    /// Makes it run the shell command `hook` after a renewal, and then any hook that it had.
    static func addHook(_ hook: String, to lineage: Lineage, in edits: inout TextEdits, on machine: Machine) throws
    /// How it would call its hook for the pair that it has.
    static func hookInput(for lineage: Lineage) -> (arguments: [String], variables: [String: String])
    /// The files of the pair that it has, which a server may be reading.
    static func livePaths(of lineage: Lineage) -> [String]
    /// The steps that make `pair` its present one.
    static func adopt(_ pair: PairBytes, into lineage: Lineage) throws -> [[FileState]]
    /// Prepares an order for `key` in the empty folder `work`. It touches none of the lineage's files, and runs none of
    /// its deploy hooks.
    static func order(for key: PrivateKey, like lineage: Lineage, in work: String, on machine: Machine) throws -> Order
}

/// A run of an ACME client that gets one certificate.
package struct Order: Sendable {
    package let command: [String]
    /// Where the chain is afterwards.
    package let chain: String
    package var variables: [String: String] = [:]
}

/// The changes that can be made to one lineage.
package struct LineageActions {
    /// While this is set, the hook tells the file that it names what it did, and tells nobody else.
    package static let rehearsalVariable: String = "PINWATCH_REHEARSAL"

    private let client: any ChangeableClient.Type
    private let lineage: Lineage
    private let machine: Machine

    package init(_ lineage: Lineage, finder: LineageFinder) throws(InputError) {
        guard let client = acmeClients.first(where: { $0.name == lineage.client }) as? any ChangeableClient.Type,
            lineage.keyPath != nil
        else {
            throw InputError(
                lineage.place, "pinwatch cannot change how \(lineage.client) renews \(lineage.name). \(lineage.fix)")
        }
        self.client = client
        self.lineage = lineage
        machine = finder.machine
    }

    package var livePaths: [String] { client.livePaths(of: lineage) }
    package var hookInput: (arguments: [String], variables: [String: String]) { client.hookInput(for: lineage) }

    package func keepKey(kind: PublicKey.Kind, in edits: inout TextEdits) throws {
        try client.keepKey(of: lineage, kind: kind, in: &edits, on: machine)
    }

    package func addHook(_ hook: String, in edits: inout TextEdits) throws {
        try client.addHook(hook, to: lineage, in: &edits, on: machine)
    }

    /// None if the client has that pair.
    package func adopt(_ pair: PairBytes) throws -> [[FileState]] {
        let hasIt =
            lineage.leaf == pair.leaf && lineage.leafInUse ?? pair.leaf == pair.leaf
            && lineage.key?.key == pair.leaf.key
        return hasIt ? [] : try client.adopt(pair, into: lineage)
    }

    package func order(for key: PrivateKey, in work: String) throws -> Order {
        try client.order(for: key, like: lineage, in: work, on: machine)
    }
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
    static let partNames: [String] = ["cert", "chain", "fullchain", "privkey"]

    var parts: [[UInt8]] { [leafPEM, issuersPEM, chain, key] }
    var leafPEM: [UInt8] { Array(leaf.pem.utf8) }
    package var issuersPEM: [UInt8] { Array(certificates.dropFirst().map(\.pem).joined().utf8) }
}

/// The line of a hook script that runs the hook which the client had before. A rehearsal leaves that out.
func unlessRehearsed(_ command: String) -> String { "[ -n \"$\(LineageActions.rehearsalVariable)\" ] || \(command)" }

extension [String] {
    /// Sets a `NAME=value` line of a shell file, in the place of the last one for that name.
    mutating func setShellValue(_ name: String, to value: String?) {
        let line = value.map { "\(name)=\($0)" }
        guard let index = lastIndex(where: { $0.trimmed.hasPrefix(name + "=") }) else {
            return self += [line].compactMap(\.self)
        }
        replaceSubrange(index...index, with: [line].compactMap(\.self))
    }
}

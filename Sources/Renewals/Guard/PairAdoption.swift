import FoundationEssentials
import Model
import PKI
import Servers
import Support
import System

/// The changes that make a pair the ACME client's present one, with its key settings, its CA and its time of renewal.
package struct PairAdoption {
    /// These come first, so that a client which finds only some steps made renews with the right key.
    package private(set) var settings: [FileState] = []
    /// The files of each step change together.
    package private(set) var steps: [[FileState]] = []
    /// These come last.
    package private(set) var laterSettings: [FileState] = []
    /// Why the client may still make a new key.
    package private(set) var keyTrouble: String?
    /// The client was set to another CA or chain than that of the pair.
    package private(set) var changesAuthority: Bool = false

    /// `stored` is where the pair was kept, if it was. The pause of an `earlier` hold ends. `version` is the chain file
    /// of a renewal that is still under way.
    package init(
        of pair: PairBytes, stored: StoredPair? = nil, into actions: LineageActions, after earlier: Hold? = nil,
        version: String? = nil
    ) throws {
        let (client, lineage) = (actions.client, actions.lineage)
        let notes = stored?.folder.flatMap(actions.kept.notes)
        var edits = TextEdits()
        try actions.lift(earlier?.pause, in: &edits)
        do { try actions.keepKey(kind: pair.leaf.key.kind, in: &edits) } catch { keyTrouble = "\(error)" }
        let hasIt =
            earlier?.isFinished != false && version == nil && lineage.leaf == pair.leaf
            && actions.present.map { $0.isWhole && $0.leaf == pair.leaf } == true
        if !hasIt {
            let age = min(lineage.schedule.age(atRenewalOf: pair.leaf.lifetime), pair.leaf.lifetime * 2 / 3)
            var values: [String: String?] = client.renewalSettings(
                for: pair.leaf, due: notes?.due ?? pair.leaf.notBefore + age)
            for name in notes == nil ? [] : client.authoritySettings { values[name] = .some(notes?.authority[name]) }
            if !values.isEmpty {
                let before = try client.settings(of: lineage, on: actions.machine).set(values, in: &edits)
                changesAuthority =
                    notes.map { own in
                        client.authoritySettings.prefix(2).contains { own.authority[$0] != before[$0] }
                    } ?? false
            }
            steps = try PairAdoption.files(holding: pair, kept: stored?.folder, version: version, in: actions)
        }
        settings = try edits.states()
        guard let reuse = client.strictReuseSetting, !settings.isEmpty, lineage.key?.key.kind != pair.leaf.key.kind
        else { return }
        // The settings and the key cannot change at one moment. Meanwhile the client makes a new key, and does not fail.
        var meanwhile = TextEdits()
        try actions.edit(&meanwhile) {
            try client.settings(of: lineage, on: actions.machine).set([reuse: nil], in: &$0)
        }
        (settings, laterSettings) = (try meanwhile.states(), settings)
    }

    /// A file that was kept with the pair comes back as it was.
    private static func files(holding pair: PairBytes, kept: String?, version: String?, in actions: LineageActions)
        throws -> [[FileState]]
    {
        let steps = try actions.user.acting {
            let companions = try actions.client.companions(of: actions.lineage).compactMap { path -> FileState? in
                guard let copy = kept?.joining(path.fileName), Files.exists(copy) else { return nil }
                return FileState(overwriting: path, with: try Files.read(copy, mayBeEmpty: true).bytes, mode: 0o600)
            }
            let adopted = try actions.client.adopt(pair, into: actions.lineage, version: version, on: actions.machine)
            return adopted.map { $0.filter { state in !companions.contains { $0.path == state.path } } } + [companions]
        }
        return steps.filter { !$0.isEmpty }.map { step in
            step.map { state in
                var updated = state
                updated.writer = actions.user
                return updated
            }
        }
    }
}

extension StoredPair {
    package func bytes(password: String? = nil) throws(InputError) -> PairBytes {
        let file = try Files.read(key.path)
        let secret = try PrivateKey(file, password: password)
        guard secret.publicKey == key.key else { throw InputError(file: key.path, "changed while it was read") }
        // A client may read its key only in the form in which it wrote it.
        let isPlain = ServerPEM.problem(loadingKeyFrom: file) == nil && !file.mentions("CERTIFICATE")
        return PairBytes(certificates, key: isPlain ? file.bytes : secret.pem)
    }
}

import Checks
import Documents
import Field
import FoundationEssentials
import Loading
import Model
import PKI
import Support
import Surveying
import System
import Verdicts

/// Making and checking signed remote pin sets.
package enum PinSets {
    /// Writes a new private key, and returns the public key as an app embeds it.
    package static func makeKey(at path: String) throws -> String {
        guard !Files.exists(path) else {
            throw InputError(file: path, "exists already, and a key is never overwritten")
        }
        let key = try SigningKey()
        try Files.write(Array(key.privatePEM.utf8), to: path, mode: 0o600)
        return Data(key.point).base64EncodedString()
    }

    /// The set if its signature holds, and why an app would not take it.
    package static func verify(_ path: String, keyPath: String, current: Int?, at time: Date) throws -> (
        set: PinSet?, refusal: String?
    ) {
        let file = try Files.read(path)
        let key = try SigningKey(try Files.read(keyPath), needsPrivate: false)
        do {
            let set = try PinSet(signed: file.bytes, key: key)
            return (set, set.refusal(current: current, at: time))
        } catch {
            return (nil, error.description)
        }
    }

    /// The next version after the set at `previous`, if there is one. Its text is nil unless every host in it was seen to
    /// connect, and has a backup. With no `pinsPath` it is the kill switch.
    package static func sign(
        _ pinsPath: String?, keyPath: String, previous: String?, version: Int?, until end: Date, loaded: LoadedConfig
    ) async throws -> (set: PinSet, text: String?, evaluation: Evaluation) {
        let keyFile = try Files.read(keyPath)
        let last = try previous.map { path in
            let file = try Files.read(path)
            let key = try SigningKey(keyFile, needsPrivate: true)
            do { return try PinSet(signed: file.bytes, key: key).version } catch {
                throw InputError(file: path, "is no set of this key, so its version is not known: \(error)")
            }
        }
        guard last != .max else { throw Failure.usage("the version can go no higher") }
        let set = PinSet(version: version ?? (last ?? 0) + 1, notAfter: end, pins: try pinsPath.map(pins) ?? [:])
        if let refusal = set.refusal(current: last, at: Date()) {
            throw Failure.usage("no app would take this set: \(refusal)")
        }
        var settings = ReleaseCatalog.Settings(roots: loaded.catalog.roots)
        settings.endpoints = loaded.catalog.settings.endpoints
        settings.compromisedKeys = loaded.catalog.settings.compromisedKeys
        settings.gaps = [loaded.catalog.roots.error].compactMap { $0.map { Gap(.unreadable(.roots, $0)) } }
        let info = ReleaseInfo(app: "the new set", version: ReleaseInfo.soleVersion)
        let releases =
            pinsPath.map { [Release(info: info, sources: [set.source(named: $0)], roots: settings.roots)] } ?? []
        // The kill switch rests on nothing, and must be at hand when all else is broken.
        let catalog = ReleaseCatalog(
            releases: releases, settings: releases.isEmpty ? ReleaseCatalog.Settings(roots: settings.roots) : settings)
        let seen = try await Observer(loaded).observe(
            loaded.endpoints(for: [], in: catalog).filter { catalog.pins($0.host) })
        let result = review(.pinSet(served: seen), catalog: catalog, at: Date())
        let text = result.decision.isSafe ? try set.signed(with: try SigningKey(keyFile, needsPrivate: true)) : nil
        return (set, text, result.evaluation)
    }

    private static func pins(in path: String) throws -> [String: [String]] {
        let document = try YAML.document(in: try Files.read(path))
        guard let entries = (document["pins"] ?? document).entries, !entries.isEmpty else {
            throw document.error("must map each host to its pins; a set with none needs --kill-switch")
        }
        let pairs = try entries.map { entry in
            (
                entry.key.punycoded.lowercased(),
                try (entry.value.list ?? [entry.value]).map {
                    try $0.value(entry.key, "a base64 SHA-256 pin", Pin.init(pasted:)).base64
                }.distinct
            )
        }
        return Dictionary(pairs) { ($0 + $1).distinct }
    }
}

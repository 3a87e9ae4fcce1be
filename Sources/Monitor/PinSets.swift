import Documents
import Field
import FoundationEssentials
import OSSupport
import PKI
import PinCore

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
        let (file, key) = (try Files.read(path), try SigningKey(try Files.read(keyPath), needsPrivate: false))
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
        _ pinsPath: String?, keyPath: String, previous: String?, version: Int?, until end: Date, setup: LoadedConfig
    ) async throws -> (set: PinSet, text: String?, report: Evaluation) {
        let keyFile = try Files.read(keyPath)
        let last = try previous.map { path in
            let (file, key) = (try Files.read(path), try SigningKey(keyFile, needsPrivate: true))
            do { return try PinSet(signed: file.bytes, key: key).version } catch {
                throw InputError(file: path, "is no set of this key, so its version is not known: \(error)")
            }
        }
        guard last != .max else { throw Failure.usage("the version can go no higher") }
        let set = PinSet(version: version ?? (last ?? 0) + 1, notAfter: end, pins: try pinsPath.map(pins) ?? [:])
        if let refusal = set.refusal(current: last, at: Date()) {
            throw Failure.usage("no app would take this set: \(refusal)")
        }
        var trial = setup
        let release = Release(
            audience: ReleaseInfo(app: "the new set", version: ReleaseInfo.soleVersion),
            sources: [set.source(named: pinsPath ?? "")], roots: setup.fleet.roots)
        trial.fleet = Fleet(
            releases: pinsPath == nil ? [] : [release], roots: setup.fleet.roots,
            compromisedKeys: setup.fleet.compromisedKeys)
        let endpoints = trial.endpoints(for: []).filter { trial.fleet.pins($0.host) }
        let (assessments, time) = (try await trial.survey(endpoints, at: nil).0, Date())
        var findings = assessments.flatMap { $0.findings + $0.advice } + trial.fleet.sourceFindings(at: time)
        findings +=
            trial.fleet.advice(endpoints: [], isAudit: true)
            + trial.fleet.unwatchedPatterns(hosts: endpoints.map(\.host), ignored: [])
        for index in findings.indices
        where [.noBackupPin, .unwatchedPattern, .unreachable, .neverMatches].contains(findings[index].code) {
            findings[index].severity = .critical
        }
        let report = Evaluation(
            time: time, fleet: trial.fleet, observations: assessments.flatMap(\.observations), findings: findings)
        return (
            set,
            report.exitCode(failOn: .critical) == 0
                ? try set.signed(with: try SigningKey(keyFile, needsPrivate: true)) : nil, report
        )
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

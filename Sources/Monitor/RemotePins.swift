import Config
import Field
import FoundationEssentials
import History
import OSSupport
import PKI
import PinCore

/// What the releases' remote pin sets hold, and what is wrong with them.
package struct RemotePins: Sendable {
    fileprivate var results: [RemoteSet] = []
    fileprivate var releases: [Release] = []
    fileprivate var findings: [Finding] = []

    package init() {}

    package func differs(from other: RemotePins) -> Bool {
        results != other.results || findings.map(\.id) != other.findings.map(\.id)
    }
}

extension LoadedConfig {
    private static let remoteSuffix: String = " with the remote set"

    /// Fetches each release's remote set. The devices that took one are a release of their own, of unknown share.
    package func fetchRemotePins() async throws -> RemotePins {
        var remote = RemotePins()
        let (caFile, timeout) = (options.environment["SSL_CERT_FILE"], options.timeout)
        for same in remotes.grouped(by: { [$0.entry.url, $0.entry.publicKey] }) {
            let (url, key) = (same[0].entry.url, try same[0].entry.keyFile())
            _ = try SigningKey(key, needsPrivate: false)
            let result = await offPool { PinSet.fetch(url, key: key, caFile: caFile, timeout: timeout) }
            var highest: Int?
            if case .signed(let set) = result {
                var unreported: [InputError] = []
                highest = withStateFile(errors: &unreported) { state throws(InputError) in
                    let name = "pin set " + fingerprint(of: [url])
                    let highest = max(set.version, try state.mark(name).flatMap { Int($0) } ?? set.version)
                    try state.setMark(name, to: String(highest))
                    return highest
                }
            }
            remote.results.append(result)
            for (release, entry) in same { judge(result, highest: highest, of: release, entry: entry, into: &remote) }
        }
        return remote
    }

    package func adding(_ remote: RemotePins) -> LoadedConfig {
        guard !remote.results.isEmpty else { return self }
        var wider = self
        wider.fleet = Fleet(
            releases: fleet.releases + remote.releases, roots: fleet.roots, waivers: fleet.waivers,
            compromisedKeys: fleet.compromisedKeys, authorityChanges: fleet.authorityChanges)
        wider.notices += remote.findings
        return wider
    }

    /// What a command that stays offline must say of the releases that fetch their pins.
    var unfetchedRemotePins: [Finding] {
        remotes.map { release, entry in
            Finding(
                .pinsUnreadable, audience: release.audience, place: entry.place, subject: "remote",
                "Devices that took the remote pin set at \(entry.host) were not judged, since this command is offline.",
                fix: "Check the key against that set with `pinwatch pinset verify --format json`.")
        }
    }

    package func withRemotePins() async throws -> LoadedConfig { adding(try await fetchRemotePins()) }

    private func judge(
        _ result: RemoteSet, highest: Int?, of release: Release, entry: RemoteEntry, into remote: inout RemotePins
    ) {
        let (own, name, time) = (release.audience, "the remote pin set at \(entry.host)", options.time)
        func warn(_ code: FindingCode, _ what: String, fix: String) {
            remote.findings.append(
                Finding(
                    code, audience: own, place: entry.place, "The remote pin set at \(entry.host) \(what).", fix: fix))
        }
        func add(_ source: PinSource) {
            let audience = ReleaseInfo(
                app: own.app, version: own.version + LoadedConfig.remoteSuffix, status: own.status)
            remote.releases.append(
                Release(
                    audience: audience, sources: [source], roots: release.roots, tolerate: release.tolerate,
                    canStillChange: release.canStillChange))
        }
        if release.constrains(entry.host) {
            warn(
                .pinnedLifeline, "is on a pinned domain, so a lockout cuts it off too",
                fix: "Serve it from a domain that is not pinned.")
        }
        switch result {
        case .unavailable(let cause):
            add(.unreadable(InputError(entry.place, "\(name) could not be fetched: \(cause)")))
        case .refused(let cause):
            warn(
                .pinsetRefused, "is refused by devices, which keep what they have: \(cause)",
                fix: "Sign it again with `pinwatch pinset sign`.")
        case .signed(let set):
            if let highest, highest > set.version {
                warn(
                    .pinsetRollback,
                    "went back from version \(highest) to \(set.version), which devices that have the newer one ignore",
                    fix: "Publish a version above \(highest).")
            }
            if set.end <= time {
                warn(
                    .pinsetRefused, "ran out at \(set.notAfter), so no device takes it any more",
                    fix: "Sign a new version.")
            } else if set.end < time + 14 * .day {
                warn(.pinSetExpiring, "runs out at \(set.notAfter)", fix: "Sign a new version.")
            }
            if set.pins.isEmpty {
                warn(
                    .killSwitch, "is the kill switch, so devices that took it do not pin",
                    fix: "Sign a set with pins once the emergency is over.")
            } else {
                add(set.source(named: name))
            }
            if !release.constrains(entry.host), !set.source(named: name).policies(for: entry.host).isEmpty {
                warn(
                    .pinnedLifeline, "pins its own domain, so a lockout cuts it off too",
                    fix: "Leave that domain out of the set.")
            }
        }
    }
}

import Config
import Field
import Model
import PKI
import State
import Support
import System
import Verdicts

/// The signed pin sets that releases fetch. The devices that took one are a cohort of their own, of unknown share.
package struct RemoteSets: Equatable, Sendable {
    /// What is known of the set at one URL.
    private struct Known: Equatable, Sendable {
        let state: RemoteSetStatus.State
        /// The sets that devices may hold. None if that is not known.
        var held: [PinSet] = []
        var keyError: InputError?
    }

    private static let cohortSuffix: String = " with the remote set"

    /// By the URL and the key.
    private var sets: [[String]: Known] = [:]

    /// Asks each URL, and keeps the newest set in the state file.
    package static func fetch(for loaded: LoadedConfig) async -> RemoteSets {
        var remote = RemoteSets()
        for entry in loaded.remotes.map(\.entry).distinct(by: \.identity) {
            remote.sets[entry.identity] = await offPool { fetch(entry, for: loaded) }
        }
        return remote
    }

    /// Offline: the sets that the state file has. One that has run out must have a successor, which is not known.
    package static func stored(for loaded: LoadedConfig) -> RemoteSets {
        var remote = RemoteSets()
        for entry in loaded.remotes.map(\.entry).distinct(by: \.identity) {
            let set: PinSet?
            do {
                set = try loaded.state.mark(entry.setMark(key: try entry.keyFile())).flatMap(PinSet.init(stored:))
            } catch {
                remote.sets[entry.identity] = Known(state: .notFetched)
                continue
            }
            let usable = set.flatMap { $0.end > loaded.options.time ? $0 : nil }
            remote.sets[entry.identity] =
                usable.map { Known(state: .stored(contents(of: $0, at: entry)), held: [$0]) }
                ?? Known(state: .notFetched)
        }
        return remote
    }

    /// The first public key that could not be read.
    package var keyError: InputError? { sets.values.lazy.compactMap(\.keyError).first }

    /// The config's catalog, with the cohorts that took a remote set.
    package func catalog(of loaded: LoadedConfig) -> ReleaseCatalog {
        guard !loaded.remotes.isEmpty else { return loaded.catalog }
        var settings = loaded.catalog.settings
        var releases = loaded.catalog.releases
        for (release, entry) in loaded.remotes {
            let known = sets[entry.identity] ?? Known(state: .notFetched)
            settings.remoteSets.append(
                RemoteSetStatus(release: release.info, host: entry.host, place: entry.place, state: known.state))
            if let error = known.keyError { settings.gaps.append(Gap(.unreadable(.pins, error))) }
            guard case let sources = RemoteSets.sources(of: known, at: entry), !sources.isEmpty else { continue }
            let info = ReleaseInfo(
                app: release.info.app, version: release.info.version + RemoteSets.cohortSuffix,
                status: release.info.status)
            var devices = release.devices
            devices.builds += release.ownPlatforms.map(BuildTarget.init)
            releases.append(
                Release(
                    info: info, sources: sources, roots: release.roots, devices: devices, tolerate: release.tolerate,
                    canStillChange: release.canStillChange))
        }
        return ReleaseCatalog(releases: releases, settings: settings)
    }

    /// None if devices hold only the kill switch, and so pin nothing.
    private static func sources(of known: Known, at entry: RemoteEntry) -> [PinSource] {
        let name = "the remote pin set at \(entry.host)"
        guard known.held.isEmpty else { return known.held.filter { !$0.pins.isEmpty }.map { $0.source(named: name) } }
        switch known.state {
        case .unavailable(let cause):
            return [.unreadable(InputError(entry.place, "\(name) could not be fetched: \(cause)"), origin: .remoteSet)]
        case .refused:
            return [
                .unreadable(
                    InputError(entry.place, "devices keep an earlier version of \(name), which was never seen"),
                    origin: .remoteSet)
            ]
        default:
            var draft = SourceDraft(file: name, client: .generic)
            draft.unreadable = "The remote pin set at \(entry.host) was not fetched."
            draft.origin = .remoteSet
            return [draft.finish()]
        }
    }

    /// It blocks.
    private static func fetch(_ entry: RemoteEntry, for loaded: LoadedConfig) -> Known {
        let key: InputFile
        do throws(InputError) {
            key = try entry.keyFile()
            _ = try SigningKey(key, needsPrivate: false)
        } catch {
            return Known(state: .unavailable(cause: "its public key cannot be read"), keyError: error)
        }
        let options = loaded.options
        let earlier = loaded.state.cached(entry.setMark(key: key)).flatMap(PinSet.init(stored:))
        switch PinSet.fetch(entry.url, key: key, caFile: options.environment["SSL_CERT_FILE"], timeout: options.timeout)
        {
        case .unavailable(let cause):
            return Known(state: .unavailable(cause: cause))
        case .refused(let cause):
            // Devices may have taken a later set than the stored one before this was published.
            return Known(state: .refused(cause: cause))
        case .signed(let set):
            // The command's own use of the state file reports one that cannot be written.
            var unreported: [Gap] = []
            let highest = loaded.state.withStateFile(timeout: StateAccess.shortTimeout, gaps: &unreported) {
                state throws(InputError) in
                let highest = max(set.version, try state.mark(entry.versionMark).flatMap { Int($0) } ?? set.version)
                try state.setMark(entry.versionMark, to: String(highest))
                if set.version >= earlier?.version ?? .min {
                    try state.setMark(entry.setMark(key: key), to: set.stored)
                }
                return highest
            }
            let newer = earlier.flatMap { $0.version > set.version ? $0 : nil }
            return Known(
                state: .fetched(contents(of: set, at: entry), highestVersion: highest ?? set.version),
                held: [set] + [newer].compactMap(\.self))
        }
    }

    private static func contents(of set: PinSet, at entry: RemoteEntry) -> RemoteSetStatus.Contents {
        RemoteSetStatus.Contents(
            version: set.version, notAfter: set.end, isKillSwitch: set.pins.isEmpty,
            pinsItsOwnHost: !set.source(named: "").policies(for: entry.host).isEmpty)
    }
}

extension LoadedConfig {
    /// The catalog, with the cohorts that took a remote set. Unless it `fetches` the sets, it takes the stored ones.
    package func catalogWithRemoteSets(fetches: Bool = true) async -> ReleaseCatalog {
        guard fetches else { return RemoteSets.stored(for: self).catalog(of: self) }
        return await RemoteSets.fetch(for: self).catalog(of: self)
    }
}

/// A URL may hold a token, so the state file has only its hash.
extension RemoteEntry {
    fileprivate var identity: [String] { [url, publicKey] }
    fileprivate var versionMark: String { "pin set " + fingerprint(of: [url]) }
    fileprivate func setMark(key: InputFile) -> String {
        "last pin set " + fingerprint(of: [url, key.decoded.trimmed])
    }
}

import FoundationEssentials
import Model
import Support
import Synchronization

/// Every release that is judged, and the settings that bear on all of them. A class, because every endpoint's result
/// refers to it.
package final class ReleaseCatalog: Sendable {
    package struct Settings: Sendable {
        /// The roots of a release that names none of its own.
        package var roots: Roots
        /// `--ca-file` gave them, perhaps only for this run.
        package var hasRootsFromFlag: Bool = false
        /// A table of devices could not be read, so any device may be declared.
        package var hasUnknownDevices: Bool = false
        /// The flags with which another command gets these releases and roots.
        package var flags: [String] = []
        /// The endpoints that the config lists, watched or not.
        package var endpoints: [Endpoint] = []
        /// A centre watches the other pinned hosts.
        package var watchesOnlyListed: Bool = false
        package var waivers: [Waiver] = []
        package var compromisedKeys: Set<Pin> = []
        /// Those that earlier runs have seen, by the certificate's fingerprint.
        package private(set) var revocations: [Pin: Revocation] = [:]
        /// Changes at a CA that the config announces.
        package var authorityChanges: [AuthorityChange] = []
        package var remoteSets: [RemoteSetStatus] = []
        /// The files of `releases_from` that hold a whole config, and when each was saved.
        package var savedConfigs: [(path: String, saved: Date)] = []
        /// The tables of `adoption`, each with the columns and the day that were read.
        package var adoptionFiles: [(path: String, columns: [String], day: Day?)] = []
        /// By app, for those whose table has several days.
        package var shareTrends: [String: ShareTrend] = [:]
        package var debuggablePackages: [(path: String, release: ReleaseInfo)] = []
        /// The files that the config names, and that could not be read.
        package var gaps: [Gap] = []

        package init(roots: Roots) { self.roots = roots }

        package mutating func learn(_ news: [Revocation]) {
            for revocation in news { revocations[revocation.certificate] = revocation }
            compromisedKeys.formUnion(news.filter { $0.reason == .keyCompromise }.map(\.key))
        }
    }

    /// Where a wildcard name meets only a wildcard pin, this label stands for all the hosts that both match.
    package static let sampleLabel: String = "any-host"

    package let releases: [Release]
    let declared: CohortList
    /// Phone apps on the versions that they support, where no devices are declared.
    package let assumed: CohortList
    package let settings: Settings
    /// The default roots, with every certificate that some release trusts besides.
    package let allRoots: Roots
    /// Positions in `settings.endpoints`.
    private let listedByHost: [Host: [Int]]
    /// The positions of those with backup keys, by each name that a certificate may have for them.
    private let backupsByName: [String: [Int]]
    /// Positions in `releases`.
    private let positionsByApp: [String: [Int]]
    /// The names that releases which can still change pin, each with its release's position. Made on first use.
    private let pinnedNames: Mutex<SpellingIndex<(position: Int, name: String)>?> = Mutex(nil)
    private let sentences: Mutex<Set<String>> = Mutex([])

    package init(releases: [Release], settings: Settings) {
        self.releases = releases
        self.settings = settings
        declared = CohortList(releases.flatMap(Cohort.declared))
        assumed = CohortList(releases.flatMap(Cohort.assumed))
        positionsByApp = Dictionary(grouping: releases.indices) { releases[$0].info.app }
        listedByHost = Dictionary(grouping: settings.endpoints.indices) { settings.endpoints[$0].host }
        let holders = settings.endpoints.enumerated().filter { !$1.backupKeys.isEmpty }.flatMap { index, endpoint in
            [endpoint.host.name, "*" + endpoint.host.name.drop { $0 != "." }].map { ($0, [index]) }
        }
        backupsByName = Dictionary(holders, uniquingKeysWith: +)
        let anchors =
            releases.distinct(by: \.roots.label).flatMap(\.roots.certificates)
            + releases.flatMap(\.sources).distinct(by: ObjectIdentifier.init).flatMap(\.statedAnchors).flatMap(
                \.bundled.keys)
        var all = settings.roots.adding(anchors)
        all.stores = DeviceStore.Selection(
            declared.cohorts.filter { !$0.release.roots.isReleasesOwn }.flatMap(\.states).map(\.store.bit))
        allRoots = all
    }

    /// Each release, or each of its declared devices.
    package var cohorts: [Cohort] { declared.cohorts }
    /// Every state of a device that is declared or assumed.
    private var deviceStates: [DeviceState] { (cohorts + assumed.cohorts).flatMap(\.states) }
    package var judgesDevices: Bool { settings.hasUnknownDevices || !deviceStates.isEmpty }

    package var probeNeeds: ProbeNeeds {
        let hellos = Set(deviceStates.map(\.limits.hello))
        return ProbeNeeds(
            hasOtherClients: releases.contains { $0.platforms.isEmpty },
            hasPhones: releases.contains { !$0.platforms.isEmpty },
            hellos: DeviceHello.allCases.filter(hellos.contains),
            asksForEdwards: releases.flatMap(\.devices.negotiates).contains { $0.description.hasPrefix("Ed") })
    }

    package var roots: Roots { settings.roots }
    /// The pinned hosts that the apps' files spell out.
    package var namedEndpoints: [HostPort] { releases.flatMap(\.namedEndpoints).distinct }

    package var namedHosts: [Host] { namedEndpoints.map(\.host).distinct }

    /// The config's endpoints, and every pinned host that an app spells out.
    package var watchedEndpoints: [Endpoint] {
        let unlisted = settings.watchesOnlyListed ? [] : namedEndpoints.filter { listedByHost[$0.host] == nil }
        return settings.endpoints.filter(\.isWatched) + unlisted.map(Endpoint.init)
    }

    /// The releases of `cohorts`, in an object that all who ask for the same ones share. `places` has one for each
    /// release, or none.
    package func group(of cohorts: [Cohort], places: [Place?] = []) -> ReleaseGroup {
        declared.group(of: cohorts, places: places)
    }

    /// An equal string that others hold too. Thousands of endpoints have the same sentences in their forecasts.
    package func shared(_ sentence: String) -> String {
        sentences.withLock { known in
            if known.count > Limits.endpoints { known = [] }
            return known.insert(sentence).memberAfterInsert
        }
    }

    package func listedEndpoints(of host: Host) -> [Endpoint] {
        listedByHost[host, default: []].map { settings.endpoints[$0] }
    }

    /// With the backup keys of the other hosts on its certificates, since a new key would be theirs too. A wildcard
    /// counts only for a host whose pins have its key, as that host may have a certificate of its own.
    package func sharingBackupKeys(_ endpoint: Endpoint, on leaves: [Certificate]) -> Endpoint {
        guard !backupsByName.isEmpty else { return endpoint }
        var adjusted = endpoint
        for leaf in leaves.distinct {
            for name in leaf.hostNames {
                for other in backupsByName[name, default: []].map({ settings.endpoints[$0] })
                where other.host != endpoint.host
                    && (!name.hasPrefix("*")
                        || releases.contains {
                            $0.pins(for: other.host, at: leaf.notBefore).contains { $0.pin == leaf.pin }
                        })
                {
                    adjusted.backupKeys = (adjusted.backupKeys + other.backupKeys).distinct(by: \.key)
                    adjusted.keyHolders.merge(other.keyHolders) { first, _ in first }
                }
            }
        }
        return adjusted
    }

    package func pins(_ host: Host) -> Bool { releases(naming: host).contains { $0.constrains(host) } }

    /// Those that may have a policy or restricting anchors for `host`. No other has.
    package func releases(naming host: Host) -> [Release] { declared.releases(naming: host) }
    package func hasLeaked(_ pin: Pin) -> Bool { settings.compromisedKeys.contains(pin) }

    package func revocation(of leaf: Certificate, seeing evidence: EndpointEvidence? = nil) -> Revocation? {
        evidence?.revocation(of: leaf) ?? settings.revocations[leaf.fingerprint]
    }

    /// The releases of `apps`, and those that can still change and pin a name about one letter off, with those names.
    package func releases(of apps: Set<String>, orNear host: Host) -> [(release: Release, names: [String])] {
        let near = pinnedNames.withLock { index in
            index =
                index
                ?? SpellingIndex(
                    releases.enumerated().filter(\.element.canStillChange).flatMap { position, release in
                        release.sources.flatMap(\.policies).filter(\.constrains).map { (position, $0.pattern.name) }
                    }, by: \.name)
            return Dictionary(grouping: index?.near(host.name) ?? [], by: \.position)
        }
        return Set(apps.flatMap { positionsByApp[$0] ?? [] }).union(near.keys).sorted().map {
            (releases[$0], near[$0, default: []].map(\.name).distinct)
        }
    }

    /// Itself, if it knows them all.
    package func knowing(_ news: [Revocation]) -> ReleaseCatalog {
        guard news.contains(where: { settings.revocations[$0.certificate] == nil }) else { return self }
        var wiser = settings
        wiser.learn(news)
        return ReleaseCatalog(releases: releases, settings: wiser)
    }

    /// The CA that has this key, if it is a well-known one or among the roots in files.
    package func authorityName(of pin: Pin) -> String? {
        KnownAuthority.of(pin)?.title
            ?? allRoots.certificates.first { $0.pin == pin && $0.traits.contains(.authority) && $0.hostNames.isEmpty }?
            .label.quoted
    }

    /// The catalog with only some of its releases. Every root stays trusted.
    package func keeping(_ isKept: (Release) -> Bool) -> ReleaseCatalog {
        var wider = settings
        wider.roots = allRoots
        return ReleaseCatalog(releases: releases.filter(isKept), settings: wider)
    }

    /// The shortest valid path, under the default roots if there is one.
    package func path(of chain: Chain, at time: Date) -> [Certificate]? {
        chain.shortestValidPath(roots: roots, at: time) ?? chain.shortestValidPath(roots: allRoots, at: time)
    }

    /// The hosts that a certificate's `names` cover and some release pins: those spelt out by the apps, by the
    /// config and by the names themselves.
    package func pinnedHosts(named names: [String]) -> [Host] {
        func isConcerned(_ host: Host) -> Bool { names.contains(where: host.matches(certificateName:)) && pins(host) }
        func patterns(_ host: Host) -> [[HostPattern]] { releases.map { $0.policies(for: host).map(\.pattern) } }
        let known =
            settings.endpoints.map(\.host) + namedHosts + names.compactMap(Host.init(canonical:))
        let hosts = known.distinct.filter(isConcerned)
        let standIns = names.compactMap { $0.removingPrefix("*") }.compactMap {
            Host(canonical: ReleaseCatalog.sampleLabel + $0)
        }
        return hosts
            + standIns.filter { standIn in
                isConcerned(standIn) && !hosts.contains { patterns($0) == patterns(standIn) }
            }
    }

    /// A certificate's names as hosts, with `sampleLabel` for a wildcard.
    private static func hosts(standingFor names: [String]) -> [Host] {
        names.compactMap { Host(canonical: $0.replacing("*", with: ReleaseCatalog.sampleLabel)) }
    }

    private func listedOrUsualEndpoints(of host: Host) -> [Endpoint] {
        listedByHost[host] == nil ? [Endpoint(HostPort(host))] : listedEndpoints(of: host)
    }

    package func pinnedEndpoints(named names: [String]) -> [Endpoint] {
        pinnedHosts(named: names).flatMap(listedOrUsualEndpoints)
    }

    /// The pinned endpoints that `names` cover. With none, a release whose pins are not known may pin any, and the
    /// first stands for them.
    package func endpoints(mayBePinnedAmong names: [String]) -> [Endpoint] {
        let pinned = pinnedEndpoints(named: names)
        guard pinned.isEmpty, releases.contains(where: \.mayPinUnnamedHosts) else { return pinned }
        return ReleaseCatalog.hosts(standingFor: names).prefix(1).flatMap(listedOrUsualEndpoints)
    }

    /// The endpoints that would serve `leaf`: the pinned and the listed ones that it covers, and `others`. With none,
    /// its first name.
    package func endpoints(serving leaf: Certificate, beside others: [Endpoint] = []) -> [Endpoint] {
        let known = pinnedEndpoints(named: leaf.hostNames) + settings.endpoints.filter { leaf.covers($0.host) } + others
        guard known.isEmpty else { return known.distinct(by: \.name) }
        return ReleaseCatalog.hosts(standingFor: leaf.hostNames).prefix(1).map { Endpoint(HostPort($0)) }
    }
}

extension Host {
    /// It stands for all the hosts that a wildcard matches.
    package var isStandIn: Bool { name.hasPrefix(ReleaseCatalog.sampleLabel + ".") }
    package var nameOrWildcard: String { isStandIn ? "*" + name.dropFirst(ReleaseCatalog.sampleLabel.count) : name }
}

import FoundationEssentials
import Model
import Support
import Verdicts

/// What the rules about the apps are given.
struct AppFiles {
    let catalog: ReleaseCatalog
    let time: Date
    /// The hosts at which verdicts are asked for.
    var judgedHosts: [Host] = []
    /// The hosts that findings must bear on. Nil for all.
    var hosts: [Host]?
    /// Where the packages hold each host's keys. Nil if they were not searched.
    var keyHits: [(host: Host, hits: [KeyHit])]?
    /// What could not be read of those hosts' files.
    var gaps: [Gap] = []
    /// Files that are looked at by themselves, as no release's.
    var looseSources: [PinSource] = []
    var loosePackages: [CompiledCode] = []
    /// The source whose pins the releases must hold.
    var reference: [PinSource]?
    /// A build and the one that it follows, with what they are judged on.
    var succession: (new: Release, old: Release)?
    var served: [EndpointEvidence] = []
    /// No chain is judged, so no verdict shows which pins are left to the build.
    var judgesNoChain: Bool = false
    /// Placeholders are looked for. A served chain shows nothing new about them.
    var findsDummies: Bool = false
    var isAudit: Bool = false
    /// The one release is a set that is to be signed.
    var isPinSet: Bool = false

    /// What `list` finds in each of a release's sources, less what is about other hosts.
    func findings(in release: Release, _ list: (PinSource) -> [Finding]) -> [Finding] {
        release.sources.flatMap { source in
            let found = list(source)
            guard found.contains(where: { $0.host != nil }), let hosts else { return found }
            let patterns = Set(hosts.flatMap(source.matching).map(\.pattern.written))
            return found.filter { $0.code == .neverMatches || $0.host.map(patterns.contains) ?? true }
        }.map { $0.about(release) }
    }

    /// Whether one of the release's packages holds a key that nothing explains.
    func hasHits(in release: Release) -> Bool {
        !release.packages.isEmpty
            && (keyHits ?? []).contains { !release.unexplained(among: $0.hits, at: $0.host, matched: nil).isEmpty }
    }
}

extension AppFiles {
    /// For a run that judges these endpoints.
    init(_ catalog: ReleaseCatalog, judging endpoints: [EndpointEvidence], isAboutAllHosts: Bool = false, at time: Date)
    {
        self.init(catalog: catalog, time: time)
        judgedHosts = endpoints.map(\.endpoint.host).distinct
        hosts = isAboutAllHosts ? nil : judgedHosts
        keyHits = endpoints.map { ($0.endpoint.host, $0.files.keyHits) }
        gaps = endpoints.flatMap(\.files.gaps)
    }
}

/// The daemon's look at the apps, which with its batches of probes asks all that `check` does. `searched` are the
/// endpoints whose keys the packages hold.
package func evaluate(appsOf catalog: ReleaseCatalog, searched: [EndpointEvidence], gaps: [Gap], at time: Date)
    -> Evaluation
{
    let apps = AppFiles(catalog: catalog, time: time, keyHits: searched.map { ($0.endpoint.host, $0.files.keyHits) })
    let result = Settlement(catalog: catalog, time: time).result(
        of: CheckLists.ofApps + [UnwatchedPatternRule.self], in: apps, gaps: gaps)
    return Evaluation(.other, catalog: catalog, time: time, general: [result])
}

/// `lint`. The releases must hold the pins of `reference`.
package func evaluate(
    auditOf catalog: ReleaseCatalog, files: [HostPort: EndpointFiles] = [:], reference: [PinSource]?, at time: Date
) -> Evaluation {
    let settlement = Settlement(catalog: catalog, time: time)
    let apps = AppFiles(catalog: catalog, time: time, reference: reference, findsDummies: true, isAudit: true)
    let rules = CheckLists.ofApps + [AppsDisagreeRule.self, GuessablePinRule.self, ReferenceSourceRule.self]
    return Evaluation(
        .other, catalog: catalog, time: time,
        endpoints: settlement.results(
            of: CheckLists.upkeep + CheckLists.pinsInUse + [NextChainRule.self, NoOwnerRule.self],
            at: catalog.settings.endpoints.map {
                EndpointEvidence($0, files: files[$0.name] ?? EndpointFiles(), at: time)
            }, hasVerdicts: false),
        general: [settlement.result(of: rules, in: apps)])
}

/// `inspect`, for files that are no release's.
package func evaluate(
    sources: [PinSource], packages: [CompiledCode], succession: (new: Release, old: Release)?, gaps: [Gap],
    at time: Date
) -> Evaluation {
    let catalog = ReleaseCatalog(releases: [], settings: ReleaseCatalog.Settings(roots: .system))
    let apps = AppFiles(
        catalog: catalog, time: time, looseSources: sources, loosePackages: packages, succession: succession)
    let result = Settlement(catalog: catalog, time: time).result(of: [HostUnpinnedRule.self], in: apps, gaps: gaps)
    return Evaluation(.other, catalog: catalog, time: time, general: [result])
}

/// The release gate. The catalog's one release follows `old`, and is judged on the chains in `served`.
package func evaluate(
    buildOf catalog: ReleaseCatalog, after old: Release, on served: [EndpointEvidence], reference: [PinSource]?,
    at time: Date
) -> Evaluation {
    let settlement = Settlement(catalog: catalog, time: time)
    let new = catalog.releases[0]
    var apps = AppFiles(catalog, judging: served, isAboutAllHosts: true, at: time)
    (apps.succession, apps.served, apps.reference, apps.findsDummies) = ((new, old), served, reference, true)
    apps.looseSources = old.sources.filter(\.hasUnreadPinning)

    /// What is wrong with a server is no fault of a build. Nor are devices that refuse the previous build's chains as well.
    func isServersFault(_ finding: Finding, at endpoint: JudgedEndpoint) -> Bool {
        guard let release = finding.release else {
            return finding.gap == nil && ![.backupNotPinned, .invalidChain].contains(finding.code)
        }
        guard finding.code == .deviceLockout || finding.isLockoutByDevices else { return false }
        let devices = release.part?.devices ?? new.devices.declared.compactMap(\.device)
        return !devices.isEmpty && devices.allSatisfy { old.isRefused(byItself: $0, at: endpoint) }
    }
    let before = ReleaseCatalog(releases: [old], settings: catalog.settings)
    func key(_ finding: Finding) -> [String?] {
        [finding.code.rawValue, finding.host, finding.code == .dummyPin ? finding.subject : nil]
    }
    /// Advice on the choice of pins that the previous build drew too is a note.
    func noting(_ found: [Finding], beside earlier: @autoclosure () -> [Finding]) -> [Finding] {
        let advice: Set<FindingCode> = [
            .noBackupPin, .intermediatePin, .certificatePin, .leafAndCAPins, .keyTypeLimit, .pinsDisagree,
            .pinnedLifeline, .dummyPin, .pinningBypassed, .neverMatches, .managedKey,
        ]
        let known = found.contains { advice.contains($0.code) } ? Set(earlier().map(key)) : []
        return found.map { finding in
            var noted = finding
            if finding.severity == .warning, advice.contains(finding.code), known.contains(key(finding)) {
                noted.severity = .info
            }
            return noted
        }
    }
    let endpoints = served.map { seen in
        let judged = JudgedEndpoint(seen, catalog: catalog, at: time)
        let rules =
            CheckLists.verdicts + CheckLists.pinsInUse + [
                NextChainRule.self, ManagedKeyRule.self, SameIntermediateRule.self,
            ]
        let found = noting(
            rules.findings(for: judged), beside: rules.findings(for: JudgedEndpoint(seen, catalog: before, at: time)))
        return settlement.result(at: judged, found.filter { !isServersFault($0, at: judged) }, hasVerdicts: true)
    }
    let rules = CheckLists.ofApps + [DroppedPinRule.self, DroppedKeyRule.self, ReferenceSourceRule.self]
    let earlier = AppFiles(catalog: before, time: time, findsDummies: true)
    let found = noting(
        rules.flatMap { $0.findings(in: apps) },
        beside: [SourceProblemRule.findings(in: earlier), PinDesignRule.findings(in: earlier)].flatMap(\.self))
    return Evaluation(
        .chains, catalog: catalog, time: time, endpoints: endpoints,
        general: [settlement.result(of: [], in: apps, adding: found)])
}

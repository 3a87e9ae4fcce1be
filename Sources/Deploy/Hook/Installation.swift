import Checks
import FoundationEssentials
import Loading
import Model
import PKI
import Renewals
import Servers
import Support
import Surveying
import System
import Verdicts

/// Decides on one renewed pair, in the ACME client's files and for each folder that it belongs in, and puts it in
/// service there.
struct Installation {
    struct Result {
        let time: Date
        /// One candidate for each folder, with what came of it.
        var candidates: [Candidate] = []
        /// What the servers sent afterwards.
        var served: [EndpointEvidence] = []
        var gaps: [Gap] = []
        var decisions: [HookDecision] = []
        var source: SourceGuard?
        /// The hold that this run has begun.
        var hold: Hold?
        /// The pair that an earlier run kept aside, and that has passed now.
        var released: StoredPair?
        var wentAhead: Bool = false
        var leavesHoldOpen: Bool = false
        /// The pair is one that nobody pins, or one that the hook itself has put back.
        var isNoNews: Bool = false
        var notes: [String] = []
    }

    let time: Date
    let call: HookCall
    let settings: HookSettings
    let loaded: LoadedConfig
    let catalog: ReleaseCatalog
    let budget: HookBudget
    let searcher: KeySearcher
    let builder: ChainBuilder
    let lists: RevocationLists
    let renewed: RenewedPair
    var endpoints: [Endpoint] = []
    let lineage: Lineage?
    var source: SourceGuard?
    /// Set if the pair to judge is one that a hold has kept aside.
    let keptAside: StoredPair?
    /// What the client had in service before.
    var inUse: Chain?
    var goesAheadBefore: Date?
    var survey: DiskSurvey
    var gaps: [Gap] = []

    init(_ call: HookCall, settings: HookSettings, loaded: LoadedConfig, catalog: ReleaseCatalog, budget: HookBudget)
        throws(InputError)
    {
        self.call = call
        self.budget = budget
        searcher = loaded.keySearcher
        lists = RevocationLists(loaded)
        self.settings = settings
        self.catalog = catalog
        self.loaded = loaded
        let options = loaded.options
        survey = try DiskSurvey(loaded, schedules: settings.renewals)
        builder = try loaded.chainBuilder()
        let present = try RenewedPair(call, builder: builder)
        // Without the lineage, a hook still guards its folders.
        let found = survey.finder.lineage(of: call)
        lineage = found.flatMap { [$0.leaf, $0.leafInUse].contains(present.chain.leaf) ? $0 : nil }
        let isReplay = options.environment[HookScript.replayVariable] != nil
        source = options.at == nil && !isReplay ? SourceGuard(lineage, finder: survey.finder, home: call.home) : nil
        keptAside = source.flatMap { source in
            guard let hold = source.hold, hold.isLatest(with: present.chain.leaf),
                !hold.isFinished || settings.isByHand || settings.isForced
            else { return nil }
            return source.actions.refusedPair(of: hold)
        }
        if let keptAside, let chain = keptAside.chainPath {
            renewed = try RenewedPair(
                HookCall(client: call.client, chain: chain, key: keptAside.key.path), builder: builder)
        } else {
            renewed = present
        }
        let leaf = renewed.chain.leaf
        time = options.at ?? leaf.momentToJudge(at: Date())
        endpoints = catalog.endpoints(serving: leaf, beside: endpointsThatIgnoreNames())
        guard !endpoints.isEmpty else {
            throw InputError(file: call.chain, "names no host, so no client would take it")
        }
    }

    /// Where pins take the place of validation, a certificate need not name its host. It is then that host's if it, or the
    /// one in the folder that it is for, has a pinned key.
    private mutating func endpointsThatIgnoreNames() -> [Endpoint] {
        let flagged = settings.installTo.flatMap { survey.lastChain(in: InstallTarget($0)) }
        var found: [Endpoint] = []
        for endpoint in (catalog.settings.endpoints + catalog.watchedEndpoints).distinct(by: \.name) {
            let pins = catalog.releases.flatMap { $0.policiesWithoutValidation(for: endpoint.host) }.flatMap(\.pins)
            guard !pins.isEmpty else { continue }
            let installed = flagged ?? endpoint.installTargets.first.flatMap { survey.lastChain(in: $0) }
            let leaves = [leaf, installed?.leaf].compactMap(\.self).filter { $0.sharesName(with: leaf) }
            if leaves.contains(where: { own in pins.contains { $0.matches(own, position: 0) } }) {
                found.append(endpoint)
            }
        }
        return found
    }

    var options: Options { loaded.options }
    var leaf: Certificate { renewed.chain.leaf }
    var pair: StoredPair { keptAside ?? StoredPair(renewed.bytes.certificates, key: renewed.key) }
    var isRehearsal: Bool { options.environment[HookScript.rehearsalVariable] != nil }
    var changesFiles: Bool { options.at == nil && !call.isVeto && !isRehearsal }
    /// An action has judged the pair for which it replays the client's hooks.
    var isOverridden: Bool {
        settings.isForced || goesAheadBefore != nil || options.environment[HookScript.replayVariable] != nil
    }

    mutating func run() async -> Result {
        var result = Result(time: time)
        let places = destinations()
        let review: SourceReview? = source.map { self.review(in: $0, installed: places) }
        inUse = review?.chainInUse(previous: previousCertificates)
        if source != nil, !isConcerned {
            guard places.contains(where: { $0.target != nil || $0.then != nil }) else {
                result.decisions = [decision(for: nil, replacing: inUse)]
                result.isNoNews = true
                return result
            }
            source = nil
        }
        let isRestored = keptAside == nil && source?.hold.map { $0.isFinished && $0.isLatest(with: leaf) } == true
        var candidates: [Candidate] = []
        if let review, !isRestored { candidates = holdAtSource(by: review, places, into: &result) }
        if candidates.isEmpty {
            for place in places { candidates.append(await settled(place)) }
            if !isRestored { conclude(candidates.compactMap(\.outcome?.decision), into: &result) }
        }
        for index in candidates.indices {
            candidates[index].outcome?.person = ThisProcess.person(environment: options.environment)
            candidates[index].outcome?.reason = settings.reason
        }
        gaps += (source?.troubles ?? []).map { Gap(.notWritten($0, purpose: "\(call.client)'s files")) }
        (result.candidates, result.gaps) = (candidates, gaps)
        result.decisions = candidates.compactMap(\.outcome?.decision)
        result.source = source
        result.isNoNews = isRestored && result.decisions.allSatisfy { [.passed, .installed].contains($0.action) }
        result.leavesHoldOpen = result.leavesHoldOpen || isRestored
        if isRestored {
            result.notes.append("It is the pair that was put back, and the renewal after it is still held.")
        }
        return result
    }

    private mutating func destinations() -> [Destinations.Destination] {
        guard !isRehearsal else { return [Destinations.Destination(target: nil, then: nil, installed: nil)] }
        let finder = survey.finder
        let places = [call.home].compactMap(\.self) + catalog.settings.endpoints.flatMap(\.renewals)
        let leaf = keptAside == nil ? leaf : lineage?.leaf ?? leaf
        return Destinations(
            of: self.leaf, from: lineage, serving: endpoints, settings: settings, catalog: catalog, survey: &survey
        ) { [endpoints] in
            // A config that names this lineage for the host has chosen it over those that it does not name.
            let named = finder.lineages(at: endpoints.flatMap(\.renewals).distinct).lineages
            return named.contains { $0.leaf == leaf }
                ? named : finder.lineages(at: places.distinct).lineages + finder.usual().lineages
        }.all
    }

    func decision(for target: InstallTarget?, replacing replaced: Chain?) -> HookDecision {
        HookDecision(
            name: leaf.label, key: leaf.pin, keepsKey: replaced.map { $0.leaf.pin == leaf.pin }, folder: target?.path)
    }

    /// A folder that only links to the client's files guards nothing.
    func guards(_ target: InstallTarget?) -> Bool {
        target.map { Files.resolved($0.chainPath) != Files.resolved(call.chain) } ?? false
    }

    /// With no chain in the folder, the client's last one for the folder's key is taken to be in use.
    mutating func candidate(replacing installed: Chain?, in target: InstallTarget?) -> Candidate {
        let key = target.flatMap { survey.keyIfUsable(at: $0.keyPath)?.key }
        var candidate = Candidate(renewed.chain, for: endpoints, replacing: installed ?? previousChain(for: key))
        candidate.isReplacedAGuess = target != nil && installed == nil && key == nil
        var local = endpoints[0]
        local.installTargets = [target].compactMap(\.self)
        candidate.key = renewed.key
        candidate.files = survey.files(of: local, lineages: [lineage].compactMap(\.self))
        let owners = catalog.settings.endpoints.filter { $0.installTargets.contains { $0.path == target?.path } }
        candidate.namesOfFolder = owners.map(\.host).filter { installed?.leaf.covers($0) == true }
        // The renewal mends the folder. What stays unknown is only what an unreadable chain would have shown.
        let isChainLost = installed == nil && target.map { Files.exists($0.chainPath) } == true
        if isChainLost { candidate.namesInUse += owners.map(\.host.name) } else { candidate.files.gaps = [] }
        return searcher.searched(candidate)
    }

    private var previousCertificates: [Certificate]? {
        call.previous.flatMap { KeyMaterial.ifUsable(at: $0)?.leafFirst }
    }

    mutating func previousChain(for key: PublicKey? = nil) -> Chain? {
        let previous = previousCertificates
        guard let key else { return inUse ?? previous.flatMap { survey.chain($0) } }
        let known = (lineage?.earlier.map(\.certificates) ?? []) + [previous].compactMap(\.self)
        return known.last { $0.first?.key == key }.flatMap { survey.chain($0) }
    }
}

import FoundationEssentials
import Loading
import Model
import PKI
import Renewals
import Rules
import Servers
import Support
import System
import Verdicts

/// Decides on one renewed pair for each folder that it belongs in, and puts it in service there.
struct Installation {
    let time: Date
    private let call: HookCall
    private let settings: HookSettings
    private let options: Options
    private let fleet: Fleet
    private let budget: HookBudget
    private let searcher: KeySearcher
    private let renewed: RenewedPair
    private var endpoints: [Endpoint] = []
    private let lineage: Lineage?
    private var survey: DiskSurvey
    private var gaps: [Gap] = []

    init(_ call: HookCall, settings: HookSettings, loaded: LoadedConfig, fleet: Fleet, budget: HookBudget)
        throws(InputError)
    {
        self.call = call
        self.budget = budget
        searcher = loaded.keySearcher
        self.settings = settings
        self.fleet = fleet
        options = loaded.options
        renewed = try RenewedPair(call, builder: try loaded.chainBuilder())
        let leaf = renewed.chain.leaf
        survey = try DiskSurvey(loaded)
        // The lineage only sharpens the advice, so a hook works without it.
        lineage = survey.finder.lineages(at: [call.lineage].compactMap(\.self)).lineages.first { $0.leaf == leaf }
        time = options.at ?? Installation.time(ofJudging: leaf)
        endpoints = fleet.endpoints(serving: leaf, beside: endpointsThatIgnoreNames())
        guard !endpoints.isEmpty else {
            throw InputError(file: call.chain, "names no host, so no client would take it")
        }
    }

    /// Now, or the start of a certificate that has only just been issued.
    static func time(ofJudging leaf: Certificate) -> Date {
        leaf.notBefore.timeIntervalSinceNow < Certificate.clockSkew ? max(leaf.notBefore, Date()) : Date()
    }

    /// Where pins take the place of validation, a certificate need not name its host. It is then that host's if it, or the
    /// one in the folder that it is for, has a pinned key.
    private mutating func endpointsThatIgnoreNames() -> [Endpoint] {
        let flagged = settings.installTo.flatMap { survey.lastChain(in: InstallTarget($0)) }
        var found: [Endpoint] = []
        for endpoint in (fleet.settings.endpoints + fleet.watchedEndpoints).distinct(by: \.name) {
            let pins = fleet.releases.flatMap { $0.policiesWithoutValidation(for: endpoint.host) }.flatMap(\.pins)
            guard !pins.isEmpty else { continue }
            let installed = flagged ?? endpoint.installTargets.first.flatMap { survey.lastChain(in: $0) }
            let leaves = [leaf, installed?.leaf].compactMap(\.self).filter { $0.sharesName(with: leaf) }
            if leaves.contains(where: { own in pins.contains { $0.matches(own, position: 0) } }) {
                found.append(endpoint)
            }
        }
        return found
    }

    private var leaf: Certificate { renewed.chain.leaf }
    private var changesFiles: Bool { options.at == nil && !call.isVeto }

    /// One candidate for each folder, with what came of it.
    mutating func run() async -> Evidence {
        var candidates: [Candidate] = []
        let finder = survey.finder
        let places = [call.home].compactMap(\.self) + fleet.settings.endpoints.flatMap(\.renewals)
        let destinations = Destinations(
            of: leaf, from: lineage, serving: endpoints, settings: settings, fleet: fleet, survey: &survey
        ) { [leaf, endpoints] in
            // A config that names this lineage for the host has chosen it over those that it does not name.
            let named = finder.lineages(at: endpoints.flatMap(\.renewals).distinct).lineages
            return named.contains { $0.leaf == leaf }
                ? named : finder.lineages(at: places.distinct).lineages + finder.usual().lineages
        }
        for destination in destinations.all {
            do { candidates.append(try await settle(destination)) } catch {
                var decision = HookDecision(
                    name: leaf.label, key: leaf.pin, keepsKey: nil, folder: destination.target?.path)
                decision.action = .failed
                var candidate = Candidate(renewed.chain, for: endpoints, replacing: previousChain())
                candidate.outcome = HookOutcome(decision, client: call.client)
                candidates.append(candidate)
                gaps.append(Gap(.notInstalled(error), endpoint: endpoints[0].name))
            }
        }
        for index in candidates.indices {
            candidates[index].outcome?.person = ThisProcess.person(environment: options.environment)
            candidates[index].outcome?.reason = settings.reason
        }
        return Evidence(candidates: candidates, gaps: gaps)
    }

    /// What came of each folder, and what would come of the same renewal with a new key.
    func rehearse(_ evidence: Evidence) -> [Rehearsal.Result] {
        evidence.candidates.compactMap { done in
            guard let decision = done.outcome?.decision else { return nil }
            var rekeyed = Candidate(
                HypotheticalChain(done.chain, leaf: .fresh).chain(at: time), for: done.endpoints, replacing: done.chain)
            rekeyed.files = done.files
            return Rehearsal.Result(
                folder: decision.folder, action: decision.action.rawValue,
                newKey: isSafe(rekeyed) ? .accepted : settings.isForced ? .forced : .heldBack)
        }
    }

    private func isSafe(_ candidate: Candidate) -> Bool {
        evaluate(Evidence(candidates: [candidate]), fleet: fleet, purpose: .hook, at: time).decision?.isSafe == true
    }

    private mutating func settle(_ destination: Destinations.Destination) async throws(InputError) -> Candidate {
        let target = destination.target
        if let path = target?.path, Files.exists(path),
            Files.resolved(path) == Files.resolved(call.chain.folder.joining("."))
        {
            throw InputError(
                file: path, "is \(call.client)'s own folder; the hook needs another, which only it writes to")
        }
        // Locked before the comparison, so that no other hook changes what is being compared with.
        let folder = try target.flatMap { target throws(InputError) in
            changesFiles ? try InstallFolder(locking: target) : nil
        }
        defer { withExtendedLifetime(folder) {} }
        // A folder that only links to the client's files guards nothing.
        let guarded = target.flatMap { Files.resolved($0.chainPath) == Files.resolved(call.chain) ? nil : $0 }
        let installed = guarded.flatMap { survey.lastChain(in: $0) }
        let isRelated = destination.isRelated && installed?.leaf.sharesName(with: leaf) != false
        var candidate = candidate(replacing: isRelated ? installed : nil, in: isRelated ? guarded : nil)
        if guarded == nil { candidate.loadErrors = renewed.loadErrors }
        let isSafe = isSafe(candidate)
        let keepsKey = candidate.replaced.map { $0.leaf.pin == leaf.pin }
        var outcome = HookOutcome(
            HookDecision(name: leaf.label, key: leaf.pin, keepsKey: keepsKey, folder: target?.path), client: call.client
        )
        if !isRelated {
            outcome.decision.action = .unrelated
        } else if renewed.key.key.pin != leaf.pin || (!isSafe && !settings.isForced) {
            outcome.decision.action = call.isVeto || guarded != nil ? .heldBack : .notStopped
        } else if changesFiles {
            let isThere = guarded?.holds(renewed.bytes, password: options.password) == true
            outcome.reloadFailure = try await install(to: isThere ? nil : folder, then: destination.then)
            outcome.decision.action = outcome.reloadFailure != nil ? .rolledBack : target == nil ? .passed : .installed
            outcome.decision.isForced = !isSafe
        }
        candidate.outcome = outcome
        return candidate
    }

    /// With no chain in the folder, the client's last one for the folder's key is taken to be in use.
    private mutating func candidate(replacing installed: Chain?, in target: InstallTarget?) -> Candidate {
        let key = target.flatMap { try? survey.key(at: $0.keyPath).key }
        var candidate = Candidate(renewed.chain, for: endpoints, replacing: installed ?? previousChain(for: key))
        candidate.isReplacedAGuess = target != nil && installed == nil && key == nil
        var local = endpoints[0]
        local.installTargets = [target].compactMap(\.self)
        candidate.key = renewed.key
        candidate.files = survey.files(of: local, lineages: [lineage].compactMap(\.self))
        let owners = fleet.settings.endpoints.filter { $0.installTargets.contains { $0.path == target?.path } }
        candidate.namesOfFolder = owners.map(\.host).filter { installed?.leaf.covers($0) == true }
        // The renewal mends the folder. What stays unknown is only what an unreadable chain would have shown.
        let isChainLost = installed == nil && target.map { Files.exists($0.chainPath) } == true
        if isChainLost { candidate.namesInUse += owners.map(\.host.name) } else { candidate.files.gaps = [] }
        return searcher.searched(candidate)
    }

    private mutating func previousChain(for key: PublicKey? = nil) -> Chain? {
        let previous = call.previous.flatMap { try? KeyMaterial(try Files.read($0)).leafFirst }
        guard let key else { return previous.flatMap { survey.chain($0) } }
        let known = (lineage?.earlier.map(\.certificates) ?? []) + [previous].compactMap(\.self)
        return known.last { $0.first?.pin == key.pin }.flatMap { survey.chain($0) }
    }

    /// Returns how the reload failed, if it did. The earlier pair is then put back.
    private func install(to folder: InstallFolder?, then: String?) async throws(InputError) -> String? {
        let earlier = try folder?.install(renewed.bytes, password: options.password)
        guard let then, let failure = await reload(then, timeout: budget.reload) else { return nil }
        let sentence = "The command given as `then` \(failure)."
        guard let folder else { return sentence }
        try folder.restore(earlier)
        let again = earlier == nil ? nil : await reload(then, timeout: budget.secondReload)
        return sentence + " The earlier files are back\(again.map { ", and on them the command \($0)" } ?? "")."
    }

    private func reload(_ command: String, timeout: Double) async -> String? {
        await offPool { [environment = options.environment] in
            Child.run(["/bin/sh", "-c", command], environment: environment, timeout: timeout)
        }
    }
}

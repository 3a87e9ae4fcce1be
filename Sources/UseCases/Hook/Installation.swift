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
    /// A CA's clock may run this far ahead of this machine's.
    private static let clockSkew: Double = 60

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
        time =
            options.at
            ?? (leaf.notBefore.timeIntervalSinceNow < Installation.clockSkew ? max(leaf.notBefore, Date()) : Date())
        endpoints = fleet.endpoints(serving: leaf, beside: endpointsThatIgnoreNames())
        guard !endpoints.isEmpty else {
            throw InputError(file: call.chain, "names no host, so no client would take it")
        }
    }

    /// Where pins take the place of validation, a certificate need not name its host. It is then that host's if it, or the
    /// one in the folder that it is for, has a pinned key.
    private mutating func endpointsThatIgnoreNames() -> [Endpoint] {
        let flagged = settings.installTo.flatMap { lastChain(in: $0) }
        var found: [Endpoint] = []
        for endpoint in (fleet.settings.endpoints + fleet.watchedEndpoints).distinct(by: \.name) {
            let pins = fleet.releases.flatMap { $0.policiesWithoutValidation(for: endpoint.host) }.flatMap(\.pins)
            guard !pins.isEmpty else { continue }
            let installed = flagged ?? endpoint.installTo.flatMap { lastChain(in: $0) }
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
        for (folder, then) in destinations() {
            do { candidates.append(try await settle(folder: folder, then: then)) } catch {
                var decision = HookDecision(name: leaf.label, key: leaf.pin, keepsKey: nil, folder: folder)
                decision.action = .failed
                var candidate = Candidate(renewed.chain, for: endpoints, replacing: previousChain())
                candidate.outcome = HookOutcome(decision, client: call.client)
                candidates.append(candidate)
                gaps.append(Gap(.notInstalled(error), endpoint: endpoints[0].name))
            }
        }
        return Evidence(candidates: candidates, gaps: gaps)
    }

    /// An endpoint's folder counts also if the new certificate has lost its name, so that this is noticed.
    private mutating func destinations() -> [(folder: String?, then: String?)] {
        var guarded: [Endpoint] = []
        for endpoint in fleet.settings.endpoints {
            let isRelated =
                endpoints.contains { $0.name == endpoint.name }
                || endpoint.installTo.flatMap { lastChain(in: $0) }?.leaf.sharesName(with: leaf) == true
            if isRelated { guarded.append(endpoint) }
        }
        let groups = guarded.filter { $0.installTo != nil }.grouped(by: \.installTo)
        guard settings.installTo == nil, !groups.isEmpty else {
            return [(settings.installTo, settings.then ?? guarded.lazy.compactMap(\.then).first)]
        }
        return groups.map { ($0[0].installTo, settings.then ?? $0.lazy.compactMap(\.then).first) }
    }

    private mutating func settle(folder path: String?, then: String?) async throws(InputError) -> Candidate {
        if let path, Files.exists(path), Files.resolved(path) == Files.resolved(call.chain.folder.joining(".")) {
            throw InputError(
                file: path, "is \(call.client)'s own folder; the hook needs another, which only it writes to")
        }
        // Locked before the comparison, so that no other hook changes what is being compared with.
        let folder = try path.flatMap { path throws(InputError) in changesFiles ? try InstallFolder(locking: path) : nil
        }
        defer { withExtendedLifetime(folder) {} }
        // A folder that only links to the client's files guards nothing.
        let guarded = path.flatMap {
            Files.resolved($0.joining(InstallFolder.chainName)) == Files.resolved(call.chain) ? nil : $0
        }
        let installed = guarded.flatMap { lastChain(in: $0) }
        let isRelated = installed?.leaf.sharesName(with: leaf) ?? true
        var candidate = candidate(replacing: isRelated ? installed : nil, in: isRelated ? guarded : nil)
        if guarded == nil { candidate.loadErrors = renewed.loadErrors }
        let isSafe =
            evaluate(Evidence(candidates: [candidate]), fleet: fleet, purpose: .hook, at: time).decision?.isSafe == true
        let keepsKey = candidate.replaced.map { $0.leaf.pin == leaf.pin }
        var outcome = HookOutcome(
            HookDecision(name: leaf.label, key: leaf.pin, keepsKey: keepsKey, folder: path), client: call.client)
        if !isRelated {
            outcome.decision.action = .unrelated
        } else if renewed.key.key.pin != leaf.pin || (!isSafe && !settings.isForced) {
            outcome.decision.action = call.isVeto || guarded != nil ? .heldBack : .notStopped
        } else if changesFiles {
            outcome.reloadFailure = try await install(to: guarded.map(isInstalled) == true ? nil : folder, then: then)
            outcome.decision.action = outcome.reloadFailure != nil ? .rolledBack : path == nil ? .passed : .installed
            outcome.decision.isForced = !isSafe
        }
        candidate.outcome = outcome
        return candidate
    }

    /// With no chain in the folder, the client's last one for the folder's key is taken to be in use.
    private mutating func candidate(replacing installed: Chain?, in folder: String?) -> Candidate {
        let key = folder.flatMap { try? KeyMaterial(try Files.read($0.joining(InstallFolder.keyName))).privateKey }
        var candidate = Candidate(renewed.chain, for: endpoints, replacing: installed ?? previousChain(for: key))
        candidate.isReplacedAGuess = folder != nil && installed == nil && key == nil
        var local = endpoints[0]
        local.installTo = folder
        candidate.key = renewed.key
        candidate.files = survey.files(of: local, lineages: [lineage].compactMap(\.self))
        // The renewal mends the folder. What stays unknown is only what an unreadable chain would have shown.
        let isChainLost = installed == nil && folder.map { Files.exists($0.joining(InstallFolder.chainName)) } == true
        if !isChainLost { candidate.files.gaps = [] }
        if isChainLost {
            candidate.namesInUse += fleet.settings.endpoints.filter { $0.installTo == folder }.map(\.host.name)
        }
        return searcher.searched(candidate)
    }

    /// The chain in the folder; if that cannot be read, the last that the hook put there.
    private mutating func lastChain(in folder: String) -> Chain? {
        for place in [folder, folder.joining(InstallFolder.currentName)] + InstallFolder.pairs(in: folder) {
            if let chain = try? survey.chain(in: place) { return chain }
        }
        return nil
    }

    private mutating func previousChain(for key: PublicKey? = nil) -> Chain? {
        let previous = call.previous.flatMap { try? KeyMaterial(try Files.read($0)).leafFirst }
        guard let key else { return previous.flatMap { survey.chain($0) } }
        let known = (lineage?.earlier.map(\.certificates) ?? []) + [previous].compactMap(\.self)
        return known.last { $0.first?.pin == key.pin }.flatMap { survey.chain($0) }
    }

    private func isInstalled(in folder: String) -> Bool {
        (try? Files.read(folder.joining(InstallFolder.chainName)))?.bytes == renewed.chainBytes
            && (try? Files.read(folder.joining(InstallFolder.keyName)))?.bytes == renewed.keyBytes
    }

    /// Returns how the reload failed, if it did. The earlier pair is then put back.
    private func install(to folder: InstallFolder?, then: String?) async throws(InputError) -> String? {
        let earlier = try folder?.install(chain: renewed.chainBytes, key: renewed.keyBytes)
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

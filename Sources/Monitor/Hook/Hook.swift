import Config
import FoundationEssentials
import History
import OSSupport
import PKI
import PinCore
import Renewals

/// What the hook is told to do with a renewal that passes. Each falls back on the endpoint's config.
package struct HookSettings: Sendable {
    package var installTo: String?
    package var then: String?
    package var wait: Double?
    package var isForced: Bool = false

    package init() {}
}

/// Judges a renewed chain, and puts it in service only if it locks nobody out.
package struct Hook {
    private let setup: LoadedConfig
    private let call: HookCall
    private let settings: HookSettings
    private let renewed: RenewedPair
    private let endpoints: [Endpoint]
    private let lineage: Lineage?
    private var survey: DiskSurvey
    private var assessments: [JudgedEndpoint] = []
    private var findings: [Finding] = []

    package init(_ call: HookCall, settings: HookSettings, setup: LoadedConfig) throws {
        (self.setup, self.call, self.settings) = (setup, call, settings)
        let renewed = try RenewedPair(call, builder: try setup.chainBuilder())
        let leaf = renewed.chain.leaf
        let hosts = setup.pinnedEndpoints(named: leaf.hostNames) + setup.listed.filter { leaf.covers($0.host) }
        let first = leaf.hostNames.lazy.compactMap { Host(canonical: $0.replacing("*", with: Fleet.standInLabel)) }
            .first
        guard let fallback = first else {
            throw InputError(file: call.chain, "names no host, so no client would take it")
        }
        endpoints = hosts.isEmpty ? [Endpoint(HostPort(fallback))] : hosts.distinct(by: \.name)
        self.renewed = renewed
        survey = try setup.diskSurvey()
        // The lineage only sharpens the advice, so a hook works without it.
        let found = LineageFinder(environment: setup.options.environment).lineages(
            at: [call.lineage].compactMap(\.self))
        lineage = found.first { $0.leaf == leaf }
    }

    package mutating func run() async throws -> (decisions: [HookDecision], report: Evaluation) {
        var decisions: [HookDecision] = []
        for (folder, then) in destinations { decisions.append(try await decide(folder: folder, then: then)) }
        if let wait = settings.wait ?? endpoints.compactMap(\.wait).max(), !call.isVeto {
            let seen = try await deployment.confirm(decisions, within: wait)
            assessments = seen.live ?? assessments
            findings += seen.findings
        }
        findings += setup.notices
        var errors = setup.errors
        let entries = decisions.flatMap {
            setup.entries(
                .hook, $0.action.rawValue, about: endpoints.map(\.name), leaf: renewed.chain.leaf, findings: findings)
        }
        _ = setup.withStateFile(errors: &errors) { state throws(InputError) in
            try state.record(entries, key: renewed.chain.leaf.pin)
        }
        if !setup.config.channels.isEmpty, setup.options.at == nil,
            !call.isVeto || decisions.contains(where: { $0.action == .heldBack })
        {
            do { _ = try await setup.notify([], beside: [look], isWhole: false, errors: &errors) } catch let error
                as InputError
            { errors.append(error) }
        }
        let report = Evaluation(
            time: setup.options.time, fleet: setup.fleet, observations: assessments.flatMap(\.observations),
            findings: findings.merged, errors: errors)
        return (decisions, report)
    }

    private var deployment: Deployment { Deployment(renewed: renewed, endpoints: endpoints, setup: setup) }

    /// What the hook found stays open until it next runs for this certificate. Its ids differ from a probe's, so
    /// that "would be locked out" never stands in for "is locked out".
    private var look: ScopeFindings {
        let own = findings.merged.map { finding in
            var marked = finding
            if finding.code != .renewalBlocked { marked.subject += " in the hook" }
            return marked
        }
        return setup.look(
            ScopeFindings.hookPrefix + endpoints[0].name.description + " " + renewed.chain.leaf.key.kind.family, own,
            at: Date())
    }

    /// An endpoint's folder counts also if the new certificate has lost its name, so that this is noticed.
    private var destinations: [(folder: String?, then: String?)] {
        let leaf = renewed.chain.leaf
        let guarded = setup.listed.filter { endpoint in
            leaf.covers(endpoint.host)
                || endpoint.installTo.flatMap { try? survey.installed(in: $0) }?[0].sharesName(with: leaf) == true
        }
        let groups = guarded.filter { $0.installTo != nil }.grouped(by: \.installTo)
        guard settings.installTo == nil, !groups.isEmpty else {
            return [(settings.installTo, settings.then ?? guarded.lazy.compactMap(\.then).first)]
        }
        return groups.map { ($0[0].installTo, settings.then ?? $0.lazy.compactMap(\.then).first) }
    }

    private mutating func decide(folder path: String?, then: String?) async throws -> HookDecision {
        if let path, Files.exists(path), Files.resolved(path) == Files.resolved(call.chain.folder.joining(".")) {
            throw InputError(
                file: path, "is \(call.client)'s own folder; the hook needs another, which only it writes to")
        }
        // Locked before the comparison, so that no other hook changes what is being compared with.
        let folder = try setup.options.at == nil && !call.isVeto ? path.map(InstallFolder.init(locking:)) : nil
        let isLinked =
            path.flatMap { Files.resolved($0.joining(InstallFolder.chainName)) } == Files.resolved(call.chain)
        let installed = try isLinked ? nil : path.flatMap { try survey.installed(in: $0) }.flatMap { survey.chain($0) }
        let isRelated = installed?.leaf.sharesName(with: renewed.chain.leaf) ?? true
        let old = installed != nil && isRelated ? installed : previous()
        let (replacement, fix) = judge(against: old, folder: isRelated ? path : nil)
        var decision = HookDecision(
            name: renewed.chain.leaf.label, key: renewed.chain.leaf.pin, keepsKey: replacement.keepsKey, folder: path)
        let mismatch = keyMismatch(leaf: renewed.chain.leaf, key: renewed.key)
        findings += replacement.findings + [mismatch].compactMap(\.self)
        if path != nil, isRelated { findings += (lineage?.bypasses ?? []).map { Finding($0, audience: nil) } }
        if !isRelated {
            decision.action = .unrelated
        } else if mismatch != nil || (replacement.isHeldBack && !settings.isForced) {
            let isStopped = call.isVeto || (path != nil && !isLinked)
            decision.action = isStopped ? .heldBack : .notStopped
            findings +=
                isStopped ? blocked(old, fix: fix) : [unguarded(endpoints[0].name, client: call.client, fix: fix)]
        } else if setup.options.at == nil, !call.isVeto {
            let isSame = installed?.served == renewed.chain.served
            let failure = try await deployment.install(to: isSame ? nil : folder, then: then)
            findings += [failure].compactMap(\.self)
            decision.action = failure != nil ? .rolledBack : path == nil ? .passed : .installed
            decision.isForced = replacement.isHeldBack
        }
        withExtendedLifetime(folder) {}
        return decision
    }

    private mutating func previous() -> Chain? {
        call.previous.flatMap { try? KeyMaterial(try Files.read($0)).leafFirst }.flatMap { survey.chain($0) }
    }

    private mutating func judge(against old: Chain?, folder: String?) -> (Replacement, fix: String) {
        var local = endpoints[0]
        local.installTo = folder
        let files = survey.files(of: local, lineages: [lineage].compactMap(\.self))
        // A CA's clock may run a little ahead of this machine's.
        let start = renewed.chain.leaf.notBefore
        let time = setup.options.at ?? (start.timeIntervalSinceNow < 60 ? max(start, Date()) : Date())
        let replacement = Replacement(
            new: renewed.chain, old: old, endpoints: endpoints, known: setup.listed.map(\.host), files: files,
            fleet: setup.fleet, at: time)
        assessments = replacement.assessments
        return (replacement, replacement.fix(for: lineage))
    }

    private func blocked(_ old: Chain?, fix: String) -> [Finding] {
        [
            renewalBlocked(
                endpoints[0].name, issued: renewed.chain.leaf, deadline: old?.leaf.notAfter, because: [], fix: fix,
                at: setup.options.time)
        ]
    }
}

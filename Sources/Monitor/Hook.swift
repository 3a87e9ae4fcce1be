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
    /// Short of the two minutes after which lego kills its hook.
    private static let reloadTimeout: Double = 90

    private let setup: Setup
    private let call: HookCall
    private let settings: HookSettings
    private let renewed: RenewedPair
    private let endpoints: [Endpoint]
    private let lineage: Lineage?
    private var survey: DiskSurvey
    private var assessments: [Assessment] = []
    private var findings: [Finding] = []

    package init(_ call: HookCall, settings: HookSettings, setup: Setup) throws {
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

    package mutating func run() async throws -> (decisions: [HookDecision], report: Report) {
        var decisions: [HookDecision] = []
        for (folder, then) in destinations { decisions.append(try await decide(folder: folder, then: then)) }
        if let wait = settings.wait ?? endpoints.compactMap(\.wait).max(), !call.isVeto {
            try await confirm(decisions, within: wait)
        }
        findings += setup.notices
        var errors = setup.errors
        let entries = decisions.flatMap {
            setup.entries(
                .hook, $0.action.rawValue, about: endpoints.map(\.name), leaf: renewed.chain.leaf, findings: findings)
        }
        _ = setup.remembering(errors: &errors) { state throws(InputError) in
            try state.record(entries, key: renewed.chain.leaf.pin)
        }
        if !setup.config.channels.isEmpty, setup.options.at == nil,
            !call.isVeto || decisions.contains(where: { $0.action == .heldBack })
        {
            do { _ = try await setup.notify([], beside: [look], isWhole: false, errors: &errors) } catch let error
                as InputError
            { errors.append(error) }
        }
        let report = Report(
            time: setup.options.time, fleet: setup.fleet, observations: assessments.flatMap(\.observations),
            findings: findings.merged, errors: errors)
        return (decisions, report)
    }

    /// What the hook found stays open until it next runs for this certificate. Its ids differ from a probe's, so
    /// that "would be locked out" never stands in for "is locked out".
    private var look: Look {
        let own = findings.merged.map { finding in
            var marked = finding
            if finding.code != .renewalBlocked { marked.subject += " in the hook" }
            return marked
        }
        return setup.look(
            Look.hookPrefix + endpoints[0].name.description + " " + renewed.chain.leaf.key.kind.family, own, at: Date())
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
            decision.action =
                try await deploy(to: isSame ? nil : folder, then: then)
                ? (path == nil ? .passed : .installed) : .rolledBack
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

    /// False if the reload failed and the earlier pair is back.
    private mutating func deploy(to folder: InstallFolder?, then: String?) async throws -> Bool {
        let earlier = try folder?.install(chain: renewed.chainBytes, key: renewed.keyBytes)
        guard let then, let failure = await reload(then) else { return true }
        var outcome = "The command given as `then` \(failure)."
        if let folder {
            try folder.restore(earlier)
            let again = earlier == nil ? nil : await reload(then)
            outcome += " The earlier files are back\(again == nil ? "" : ", and the command failed on them too")."
        }
        var finding = notDeployed(
            endpoints[0].name, addresses: [], renewed.chain.leaf, outcome,
            fix: "Mend the server or the command, and run the hook again.")
        finding.severity = .critical
        findings.append(finding)
        return false
    }

    private func reload(_ command: String) async -> String? {
        let environment = setup.options.environment
        return await offPool {
            Child.run(["/bin/sh", "-c", command], environment: environment, timeout: Hook.reloadTimeout)
        }
    }

    /// Polls every address until it serves the new certificate. After a hold, one look shows whether it was bypassed.
    private mutating func confirm(_ decisions: [HookDecision], within wait: Double) async throws {
        let real = endpoints.filter { $0.isWatched && !$0.host.name.hasPrefix(Fleet.standInLabel + ".") }.map(
            setup.connected)
        guard !real.isEmpty, setup.options.at == nil else { return }
        let (observer, leaf) = (try Observer(setup), renewed.chain.leaf)
        if let held = decisions.first(where: { $0.action == .heldBack }), let folder = held.folder {
            findings += await observer.assess(real).compactMap { $0.bypass(serving: leaf, folder: folder) }
        }
        guard decisions.contains(where: { $0.action == .installed || $0.action == .passed }) else { return }
        let deadline = steadySeconds() + wait
        var live = await observer.assess(real)
        while live.contains(where: { $0.lag(behind: leaf) != nil }), steadySeconds() < deadline {
            await rest(seconds: min(0.5, max(0, deadline - steadySeconds())))
            live = await observer.assess(real)
        }
        assessments = live
        findings += live.flatMap {
            [$0.lag(behind: leaf)].compactMap(\.self) + $0.findings.filter { $0.code == .unreachable }
        }
    }
}

/// The renewed files, read once, so that what is judged is what is installed.
private struct RenewedPair {
    let chain: Chain
    let key: KeyFile
    let chainBytes: [UInt8]
    let keyBytes: [UInt8]

    init(_ call: HookCall, builder: ChainBuilder) throws {
        let (chainFile, keyFile) = (try Files.read(call.chain), try Files.read(call.key))
        var certificates = try KeyMaterial(chainFile).requireCertificates()
        var bytes = chainFile.bytes
        if certificates.count == 1, let issuer = call.issuer, Files.exists(issuer) {
            certificates += try KeyMaterial(try Files.read(issuer)).certificates
        }
        // Anything but plain PEM certificates is written afresh, so that no key ends up in a file that all may read.
        if !bytes.starts(with: "-----BEGIN CERT".utf8) || bytes.contains("PRIVATE KEY".utf8)
            || bytes.ranges(of: "-----BEGIN".utf8).count != certificates.count
        {
            bytes = Array(certificates.map(\.pem).joined().utf8)
        }
        key = try KeyMaterial(keyFile).keyFile
        guard key.isPrivate else { throw InputError(file: call.key, "holds no private key") }
        do { chain = try builder.chain(from: certificates.map(\.der)) } catch {
            throw InputError(file: call.chain, error.description)
        }
        (chainBytes, keyBytes) = (bytes, keyFile.bytes)
    }
}

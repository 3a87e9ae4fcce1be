import FoundationEssentials
import Model
import Support

/// What a server puts before its clients.
struct Offer {
    let host: Host
    /// Nil for an address that did not complete a handshake.
    let chain: Chain?
    let time: Date
    var server: ServerTraits = ServerTraits()
    /// What a client with the given roots trusts besides.
    var moreRoots: (Roots) -> [Certificate] = { _ in [] }
}

extension Cohort {
    /// One cohort's verdict on one chain. `chain` is nil for an address that did not complete a handshake.
    /// `moreRoots` are trusted beside the cohort's own.
    package func verdict(
        host: Host, chain: Chain?, at time: Date, server: ServerTraits = ServerTraits(),
        trusting moreRoots: [Certificate] = []
    ) -> Verdict {
        var judge = Judge(Offer(host: host, chain: chain, time: time, server: server) { _ in moreRoots })
        let index = judge.index(for: self, profile: 0)
        return judge.verdicts[index]
    }
}

/// Judges cohorts on one offer. Devices that have the same limits, and trust the same roots of the chain, are judged
/// once.
struct Judge {
    private struct CacheKey: Hashable {
        let profile: Int
        let limits: DeviceLimits
        let trusted: [Bool]
    }

    private let offer: Offer
    private let rootStores: [DeviceStore.Selection]
    private var known: [CacheKey: Int] = [:]
    private(set) var verdicts: [Verdict] = []

    init(_ offer: Offer) {
        self.offer = offer
        rootStores = offer.chain.map { ($0.deviceRoots.values + $0.uncheckedRoots).map(\.stores) } ?? []
    }

    /// The position of the cohort's verdict in `verdicts`. Where the states of its device disagree, that is the best of
    /// them, and it names the others.
    mutating func index(for cohort: Cohort, profile: Int) -> Int {
        guard !cohort.states.isEmpty else { return add(verdict(of: cohort, on: nil)) }
        let all = cohort.states.map { state in
            let key = CacheKey(
                profile: profile, limits: state.limits, trusted: rootStores.map { $0.contains(state.store.bit) })
            let index = known[key] ?? add(verdict(of: cohort, on: state))
            known[key] = index
            return (state: state, index: index, result: verdicts[index].result)
        }
        let best =
            all.last { $0.result.outcome == .connects } ?? all.last { $0.result.outcome == .unknown }
            ?? all[all.count - 1]
        let others = all.filter { $0.result.outcome != best.result.outcome }
        guard let worst = others.first(where: { $0.result.outcome == .refused }) ?? others.first else {
            return best.index
        }
        var result = best.result
        result.dissent = Dissent(states: others.map(\.state), result: worst.result)
        return add(Verdict(cohort: cohort, client: verdicts[best.index].client, result: result))
    }

    private mutating func add(_ verdict: Verdict) -> Int {
        verdicts.append(verdict)
        return verdicts.count - 1
    }

    private func verdict(of cohort: Cohort, on state: DeviceState?) -> Verdict {
        let release = cohort.release
        let sources = state.map { release.sources(on: $0.limits) } ?? release.sources
        if let leaf = offer.chain?.leaf,
            var result = Negotiation(release: release, device: state?.limits, server: offer.server).result(
                for: leaf.key.kind, at: offer.host)
        {
            result.pinned = result.isSent && sources.contains(where: enforcesPins)
            return Verdict(cohort: cohort, client: sources[0].client, result: result)
        }
        let trusted = state.map { release.roots.onDevice(with: $0.store) } ?? release.roots
        let androidConfig = sources.first { $0.client == .android && $0.unreadable == nil }
        let device = state.map { state in
            PublicRootPolicy(
                limits: state.limits,
                needsTransparency: needsTransparency(release, config: androidConfig, on: state.limits))
        }
        let roots = trusted.adding(offer.moreRoots(trusted))
        let parts = sources.map { clientResult(of: $0, roots: roots, androidConfig: androidConfig, device: device) }
        let client = sources[ClientResult.decisive(among: parts) ?? 0].client
        var result = ClientResult.all(parts)
        if result.outcome != .refused, client != .curl, let chain = offer.chain,
            var refusal = RevocationPolicy(platforms: release.platforms, device: state?.limits).refusal(
                of: chain, from: offer.server)
        {
            refusal.pinned = result.pinned
            result = refusal
        }
        if result.outcome == .connects, release.hasLostPins {
            result.detail = "\(release.filesWithoutPins[0]) declares no pin."
        }
        return Verdict(cohort: cohort, client: client, result: result)
    }

    private func needsTransparency(_ release: Release, config: PinSource?, on limits: DeviceLimits) -> Bool? {
        let stated = config.flatMap {
            $0.policies(for: offer.host).first.map(\.needsTransparency) ?? $0.draft.baseNeedsTransparency
        }
        return switch limits.transparency {
        case .never: false
        case .always: true
        case .optIn: stated ?? false
        case .byTargetLevel:
            stated ?? release.devices.build(for: .android)?.targetLevel.map { $0 >= DeviceLimits.transparencyTarget }
        }
    }

    private func enforcesPins(_ source: PinSource) -> Bool {
        source.currentPolicies(for: offer.host, at: offer.time).contains(where: \.isEnforced)
    }

    private func clientResult(of source: PinSource, roots: Roots, androidConfig: PinSource?, device: PublicRootPolicy?)
        -> ClientResult
    {
        if let cause = source.unreadable { return .unknown(.pinsUnreadable, stage: .setUp, cause) }
        if let crash = source.crash { return .refused(.appCrashes, stage: .setUp, crash.message, at: crash.place) }
        guard let chain = offer.chain else {
            var unseen = ClientResult.unknown(.unreachable, stage: .chain, "No chain was seen.")
            unseen.pinned = enforcesPins(source)
            return unseen
        }
        let connection = ClientConnection(
            source: source, host: offer.host, chain: chain, time: offer.time, roots: roots,
            androidConfig: androidConfig, device: device)
        let result = connection.resultWithoutValidation ?? source.client.rules.judge(connection)
        if let cause = source.blindSpot, result.outcome == .connects, source.policies(for: offer.host).isEmpty {
            return .unknown(.pinsUnreadable, stage: .setUp, cause)
        }
        return result
    }
}

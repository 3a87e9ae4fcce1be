import FoundationEssentials
import Model
import Support
import Verdicts

/// The ways out of a lockout, quickest first.
struct RecoveryAdvice {
    /// Pins that lapse within this time are worth waiting for.
    private static let nearLapse: Double = 60 * .day

    private let served: ServedChain
    private let endpoint: JudgedEndpoint
    /// The keys on file that have not leaked, each with the verdicts that it would get.
    private let keys: [(file: KeyFile, verdicts: VerdictTable)]

    init(from served: ServedChain, at endpoint: JudgedEndpoint) {
        self.served = served
        self.endpoint = endpoint
        let sound = (endpoint.files.archivedKeys + endpoint.settings.spareKeys).filter {
            !endpoint.catalog.hasLeaked($0.key.pin)
        }
        keys = sound.grouped(by: \.key).map { copies in
            let file = copies.first(where: \.isPrivate) ?? copies[0]
            return (file, endpoint.verdicts(on: HypotheticalChain(served.chain, leaf: .key(file.key))))
        }
    }

    /// Nil unless this machine's files show that it would work.
    func command(for cohort: Cohort) -> String? {
        guard !cohort.release.isFromPinFlag, canAct else { return nil }
        let usable = keys.filter { $0.verdicts[cohort]?.outcome == .connects && $0.file.isPrivate }.map(\.file)
        if usable.contains(where: { endpoint.hasValidCertificate(for: $0.key) }) { return endpoint.command("rollback") }
        return usable.first.flatMap { canOrder ? RenewalFix.switching(to: $0.path, of: nil, at: endpoint) : nil }
    }

    /// pinwatch can put another pair where the server has this one.
    private var canAct: Bool {
        let files = endpoint.files
        return served.isLive && provider == nil && files.lineages.allSatisfy(\.canBeChanged)
            && !(files.lineages.isEmpty && files.installed.isEmpty)
    }

    private var canOrder: Bool {
        canAct && !endpoint.files.lineages.isEmpty && endpoint.files.lineages.allSatisfy { $0.foreignPaths == nil }
    }

    private var provider: String? { RenewalPlan(of: served.chain, at: endpoint).provider?.name }

    /// How the earlier pair comes back where no file of this machine holds it.
    private var stepElsewhere: RecoveryStep? {
        guard served.isLive, endpoint.files.lineages.isEmpty, endpoint.files.installed.isEmpty else { return nil }
        return provider.map(RecoveryStep.providersConsole)
            ?? (endpoint.settings.isRenewedByHand ? .byHand : .onItsServer)
    }

    /// Equal for the cohorts of one status that get the same advice.
    func basis(of cohort: Cohort) -> [String] {
        let policies = cohort.release.sources.flatMap { $0.currentPolicies(for: endpoint.host, at: endpoint.time) }
        let pins = policies.flatMap(\.pins).map { declared in
            let isNamed =
                endpoint.catalog.hasLeaked(declared.pin) || endpoint.catalog.authorityName(of: declared.pin) != nil
                || served.chain.signers.keys.contains { $0.pin == declared.pin }
            return isNamed ? declared.level.rawValue + declared.pin.base64 : declared.level.rawValue
        }
        let lapses = policies.compactMap(\.expires).filter { $0.start < endpoint.time + RecoveryAdvice.nearLapse }
        return pins + lapses.map(\.description)
            + keys.filter { $0.verdicts[cohort]?.outcome == .connects }.map(\.file.path)
    }

    func steps(for cohort: Cohort) -> [RecoveryStep] {
        if cohort.info.status == .upcoming { return [.doNotShip(keyInUse: served.leaf.pin)] }
        let usable = keys.filter { $0.verdicts[cohort]?.outcome == .connects }.map(\.file)
        // `rollback` finds the best of the pairs by itself.
        let paired = usable.filter { endpoint.hasValidCertificate(for: $0.key) }
        var steps = (paired.prefix(1) + usable.filter { !paired.contains($0) }).prefix(2).map(step)
        let pins = endpoint.pins(of: cohort).filter { !endpoint.catalog.hasLeaked($0.pin) }
        let pinsOwnKey = pins.contains {
            $0.level != .ca && endpoint.catalog.authorityName(of: $0.pin) == nil && $0.pin != served.leaf.pin
        }
        if !cohort.release.isFromPinFlag, let stepElsewhere { steps.insert(stepElsewhere, at: 0) }
        if usable.isEmpty, pinsOwnKey {
            steps.append(.pinnedKey(mayHaveLeaked: !endpoint.catalog.settings.compromisedKeys.isEmpty))
        }
        let authorities = pins.filter { KnownAuthority.of($0.pin)?.status != .retired }.compactMap {
            endpoint.catalog.authorityName(of: $0.pin)
        }.distinct
        if let passed = served.chain.reachedRoots.dropFirst().first(where: { root in
            pins.contains { $0.pin == root.pin }
        }) {
            steps.append(
                .avoid(root: served.chain.reachedRoots[0].label, toReach: passed.label))
        } else if !authorities.isEmpty {
            steps.append(.pinnedAuthorities(authorities))
        } else if usable.isEmpty, pins.isEmpty || pins.contains(where: { $0.level != .leaf }) {
            steps.append(.anyPinnedAuthority)
        }
        guard served.isLive else { return steps }
        let expiries = cohort.release.sources.flatMap { $0.currentPolicies(for: endpoint.host, at: endpoint.time) }.map(
            \.expires)
        if !expiries.contains(nil), let day = expiries.compactMap(\.self).max(),
            day.start < endpoint.time + RecoveryAdvice.nearLapse
        {
            steps.append(.waitForLapse(day))
        }
        return steps + [.emergencyRelease]
    }

    private func step(with key: KeyFile) -> RecoveryStep {
        if canAct, endpoint.hasValidCertificate(for: key.key) {
            return .rollback(command: endpoint.command("rollback"), keyPath: key.path)
        }
        let command = canOrder && key.isPrivate ? RenewalFix.switching(to: key.path, of: nil, at: endpoint) : nil
        return endpoint.files.archivedKeys.contains(key)
            ? .earlierKey(path: key.path, command: command) : .backupKey(key, command: command)
    }
}

import Checks
import Model
import Support
import Verdicts

/// What the users of one release, or those on some of its devices, survive at one endpoint.
package struct Coverage: Sendable {
    package enum Change: String, CaseIterable, Sendable {
        case sameKey, backupKey, newKey, siblingIntermediate, otherCA

        package var title: String {
            switch self {
            case .sameKey: "same key"
            case .backupKey: "backup key"
            case .newKey: "new key"
            case .siblingIntermediate: "sibling intermediate"
            case .otherCA: "another CA"
            }
        }
    }

    package let endpoint: HostPort
    package let release: ReleaseInfo
    package let outcomes: [Change: Outcome]

    /// Whether those whose loss is not accepted would all take the best of the spare keys, and a key that nobody pins.
    static func spareKeyOutcomes(at endpoint: JudgedEndpoint) -> (backupKey: Outcome, newKey: Outcome)? {
        guard let base = endpoint.rootedChains.first?.chain else { return nil }
        func outcome(with key: LeafKey) -> Outcome {
            let verdicts = endpoint.verdicts(on: HypotheticalChain(base, leaf: key))
            guard verdicts.hasResult(where: { $0.outcome != .connects }) else { return .connects }
            let failing = verdicts.having { $0.outcome != .connects }.filter {
                $0.refusesKey || $0.result.reason == .unsupportedKey || $0.outcome == .unknown
            }
            let accepted = failing.map(\.cohort).accepted
            return failing.filter { !accepted.contains($0.cohort) }.map(\.outcome).worst
        }
        let outcomes = endpoint.usableSpareKeys(besides: base.leaf.key).map { outcome(with: .key($0)) }
        return ([.connects, .unknown].first(where: outcomes.contains) ?? .refused, outcome(with: .fresh))
    }

    /// For each cohort that pins the host. Where the host serves several chains, the worst counts.
    package static func all(at endpoint: JudgedEndpoint) -> [Coverage] {
        guard !endpoint.rootedChains.isEmpty, !endpoint.pinningCohorts.isEmpty else { return [] }
        let trials = endpoint.rootedChains.map { ChangeTrials(from: $0.chain, at: endpoint) }
        let rows = endpoint.pinningCohorts.map { cohort in
            (
                release: cohort.info,
                outcomes: Change.allCases.map { change in trials.map { $0.outcome(of: change, for: cohort) }.worst }
            )
        }
        return rows.grouped { $0.release.whole }.flatMap { $0.grouped(by: \.outcomes) }.map { alike in
            Coverage(
                endpoint: endpoint.name, release: alike.map(\.release).joinedByRelease[0],
                outcomes: Dictionary(uniqueKeysWithValues: zip(Change.allCases, alike[0].outcomes)))
        }
    }
}

/// The verdicts on one chain after each kind of change.
private struct ChangeTrials {
    private let base: Chain
    private let endpoint: JudgedEndpoint
    private let authorities: Set<Pin>
    private let sameKey: VerdictTable
    private let newKey: VerdictTable
    private let backupKeys: [VerdictTable]
    private let siblings: [VerdictTable]
    private let unknownAuthority: VerdictTable

    init(from base: Chain, at endpoint: JudgedEndpoint) {
        self.base = base
        self.endpoint = endpoint
        authorities = Set(base.signers.keys.map(\.pin)).subtracting([base.leaf.pin])
        sameKey = endpoint.verdicts(on: HypotheticalChain(base))
        newKey = endpoint.verdicts(on: HypotheticalChain(base, leaf: .fresh))
        let keys = endpoint.usableSpareKeys(besides: base.leaf.key)
        backupKeys = keys.map { endpoint.verdicts(on: HypotheticalChain(base, leaf: .key($0))) }
        siblings = ChangeTrials.siblings(of: base, at: endpoint).map { endpoint.verdicts(on: $0) }
        unknownAuthority = endpoint.verdicts(on: HypotheticalChain(base, without: authorities))
    }

    func outcome(of change: Coverage.Change, for cohort: Cohort) -> Outcome {
        switch change {
        case .sameKey: sameKey.outcome(of: cohort)
        case .newKey: newKey.outcome(of: cohort)
        case .backupKey: withBackupKey(cohort)
        case .siblingIntermediate: siblings.map { $0.outcome(of: cohort) }.worst
        case .otherCA: underAnotherAuthority(cohort)
        }
    }

    private static func siblings(of base: Chain, at endpoint: JudgedEndpoint) -> [HypotheticalChain] {
        guard let issuer = base.issuer, !issuer.isSelfSigned else { return [HypotheticalChain(base)] }
        return base.isPublic
            ? NextChains(after: base, at: endpoint, key: .same).ofOwnAuthority.compactMap(\.chain)
            : [HypotheticalChain(base, without: [issuer.pin])]
    }

    /// With no backup key on file, a spare pin may be a backup's or a lost key's, so that is unknown.
    private func withBackupKey(_ cohort: Cohort) -> Outcome {
        let outcomes = (backupKeys + [newKey]).map { $0.outcome(of: cohort) }
        if outcomes.contains(.connects) { return .connects }
        let hasSpare =
            backupKeys.isEmpty && sparePins(of: cohort).contains { $0.level != .ca && KnownAuthority.of($0.pin) == nil }
        return hasSpare || outcomes.contains(.unknown) ? .unknown : .refused
    }

    /// A cohort survives if it takes any CA, or if it pins the root of a known CA with another operator.
    private func underAnotherAuthority(_ cohort: Cohort) -> Outcome {
        guard unknownAuthority.outcome(of: cohort) == .refused else { return unknownAuthority.outcome(of: cohort) }
        let owners = Set(authorities.compactMap(KnownAuthority.of).map(\.owner))
        let spares = sparePins(of: cohort).filter { $0.level != .leaf }
        let roots = spares.compactMap { KnownAuthority.of($0.pin) }.filter { $0.isLastingRoot(at: endpoint.time) }
        if let other = roots.first(where: { !owners.contains($0.owner) }) {
            let exchanged: [Pin: Pin?] = Dictionary(uniqueKeysWithValues: authorities.map { ($0, other.pin) })
            return endpoint.verdicts(on: HypotheticalChain(base, exchanging: exchanged)).outcome(of: cohort)
        }
        return spares.contains { $0.level == .ca && KnownAuthority.of($0.pin) == nil } ? .unknown : .refused
    }

    private func sparePins(of cohort: Cohort) -> [DeclaredPin] {
        endpoint.pins(of: cohort).filter { pin in !base.signers.keys.contains { $0.pin == pin.pin } }
    }
}

extension JudgedEndpoint {
    /// The backup keys and the planned one, less the key in use and any that has leaked.
    fileprivate func usableSpareKeys(besides inUse: PublicKey) -> [PublicKey] {
        settings.spareKeys.map(\.key).filter { $0 != inUse && !catalog.hasLeaked($0.pin) }
    }
}

extension VerdictTable {
    fileprivate func outcome(of cohort: Cohort) -> Outcome { self[cohort]?.outcome ?? .unknown }
}

extension [Outcome] {
    package var worst: Outcome { [.refused, .unknown].first(where: contains) ?? .connects }
}

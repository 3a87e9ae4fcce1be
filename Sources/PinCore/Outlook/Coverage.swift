import FoundationEssentials

/// What one release survives at one endpoint.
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
    package let audience: ReleaseInfo
    package let outcomes: [Change: Outcome]
}

extension JudgedEndpoint {
    /// For each release that pins this host. Where the host serves several chains, the worst counts.
    package var coverage: [Coverage] {
        let bases = sightings.filter { !$0.chain.paths.isEmpty }.map(\.chain)
        guard !bases.isEmpty, isPinnedBy.contains(true) else { return [] }
        let columns = Coverage.Change.allCases.map { change in worst(bases.map { outcomes(of: change, from: $0) }) }
        return fleet.releases.indices.filter { isPinnedBy[$0] }.map { index in
            Coverage(
                endpoint: endpoint.name, audience: fleet.releases[index].audience,
                outcomes: Dictionary(uniqueKeysWithValues: zip(Coverage.Change.allCases, columns.map { $0[index] })))
        }
    }

    func verdicts(_ hypothetical: HypotheticalChain, at date: Date? = nil) -> [Verdict] {
        hypothetical.verdicts(fleet: fleet, host: endpoint.host, at: date ?? time)
    }

    /// One outcome for each release.
    func outcomes(of change: Coverage.Change, from base: Chain) -> [Outcome] {
        switch change {
        case .sameKey: verdicts(HypotheticalChain(base)).map(\.outcome)
        case .newKey: verdicts(HypotheticalChain(base, leaf: .fresh)).map(\.outcome)
        case .backupKey: withBackupKey(base)
        case .siblingIntermediate: worst(siblings(of: base).map { verdicts($0).map(\.outcome) })
        case .otherCA: underAnotherAuthority(base)
        }
    }

    private func siblings(of base: Chain) -> [HypotheticalChain] {
        guard let issuer = base.issuer, !issuer.isSelfSigned else { return [HypotheticalChain(base)] }
        let known = KnownAuthority.of(issuer.pin)?.siblings ?? []
        return known.isEmpty
            ? [HypotheticalChain(base, without: [issuer.pin])]
            : known.map { HypotheticalChain(base, exchanging: [issuer.pin: $0.pin]) }
    }

    /// With no backup key on file, a spare pin may be a backup's or a lost key's, so that is unknown.
    private func withBackupKey(_ base: Chain) -> [Outcome] {
        let keys = endpoint.spareKeys.map(\.key)
            .filter { $0.pin != base.leaf.pin && !fleet.compromisedKeys.contains($0.pin) }
        let tries =
            keys.map { outcomes(with: HypotheticalChain(base, leaf: .key($0))) } + [outcomes(of: .newKey, from: base)]
        return fleet.releases.indices.map { index in
            if tries.contains(where: { $0[index] == .connects }) { return .connects }
            let hasSpare =
                keys.isEmpty
                && spares(of: index, beside: base).contains { $0.level != .ca && KnownAuthority.of($0.pin) == nil }
            return hasSpare || tries.contains { $0[index] == .unknown } ? .unknown : .refused
        }
    }

    /// A release survives if it takes any CA, or if it pins the root of a known CA with another operator.
    private func underAnotherAuthority(_ base: Chain) -> [Outcome] {
        let present = Set(base.signers.keys.map(\.pin)).subtracting([base.leaf.pin])
        let owners = Set(present.compactMap(KnownAuthority.of).map(\.owner))
        return outcomes(with: HypotheticalChain(base, without: present)).enumerated().map { index, outcome in
            guard outcome == .refused else { return outcome }
            let spares = spares(of: index, beside: base).filter { $0.level != .leaf }
            let others = spares.compactMap { KnownAuthority.of($0.pin) }.filter {
                $0.isRoot && $0.status != .retired && !owners.contains($0.owner)
            }
            if let other = others.first {
                return outcomes(
                    with: HypotheticalChain(
                        base, exchanging: Dictionary(uniqueKeysWithValues: present.map { ($0, other.pin) })))[
                        index]
            }
            return spares.contains { $0.level == .ca && KnownAuthority.of($0.pin) == nil } ? .unknown : .refused
        }
    }

    private func outcomes(with hypothetical: HypotheticalChain) -> [Outcome] { verdicts(hypothetical).map(\.outcome) }

    private func spares(of release: Int, beside base: Chain) -> [DeclaredPin] {
        fleet.releases[release].pins(for: endpoint.host, at: time).filter { pin in
            !base.signers.keys.contains { $0.pin == pin.pin }
        }
    }

    private func worst(_ tries: [[Outcome]]) -> [Outcome] {
        fleet.releases.indices.map { index in
            [Outcome.refused, .unknown].first { outcome in tries.contains { $0[index] == outcome } } ?? .connects
        }
    }
}

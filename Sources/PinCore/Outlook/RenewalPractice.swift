import FoundationEssentials

/// How the chain of a sighting is renewed, and what a renewal would cost.
extension JudgedEndpoint {
    func authority(of sighting: ServedChain) -> Endpoint.Authority { endpoint.authority ?? sighting.chain.authority }
    func keyManager(of sighting: ServedChain) -> String? { endpoint.managedBy ?? sighting.chain.leaf.keyManager }

    /// The lineage that renews what is served: the one with its key, else one with its type of key.
    func lineage(of sighting: ServedChain) -> Lineage? {
        let leaf = sighting.chain.leaf
        return files.lineages.first { $0.leaf == leaf } ?? files.lineages.first { $0.leaf?.pin == leaf.pin }
            ?? files.lineages.first { $0.leaf?.key.kind.family == leaf.key.kind.family } ?? files.lineages.first
    }

    func timeline(of sighting: ServedChain) -> Timeline {
        let lineage = lineage(of: sighting)
        return Timeline(
            leaf: sighting.chain.leaf, schedule: lineage?.schedule ?? (endpoint.isRenewedByHand ? .byHand : .lastThird),
            cuts: LifetimeCut.all(for: authority(of: sighting)), firstDue: lineage?.due)
    }

    /// The key that a renewal brings; nil if nothing tells.
    func comingKey(of sighting: ServedChain) -> HypotheticalChain.Leaf? {
        if let lineage = lineage(of: sighting) { return lineage.nextKey.leaf }
        return keyManager(of: sighting) == nil ? nil : .fresh
    }

    /// Those whom `hypothetical` refuses and whose loss the config does not accept.
    func losses(_ hypothetical: HypotheticalChain, at date: Date) -> [ReleaseInfo] {
        let refused = verdicts(hypothetical, at: date).lockedOut
        let accepted = fleet.accepted(among: refused)
        return refused.filter { !accepted.contains($0) }
    }
}

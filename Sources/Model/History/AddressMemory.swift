import Support

/// How each address of one endpoint answered when it was last seen.
package struct AddressMemory: Codable, Equatable, Sendable {
    /// A CDN hands out addresses without end. Past this many, only those of the latest look are kept.
    private static let mostAddresses: Int = 32

    private var sightings: [String: [Sighting]] = [:]

    package init() {}

    /// Nil for an address that has not been seen.
    package func sightings(at address: String) -> Set<Sighting>? { sightings[address].map(Set.init) }
    package var allSightings: Set<Sighting> { Set(sightings.values.joined()) }

    /// An address that failed may have more than it showed, so what was known of it stays.
    package mutating func see(_ observations: [Observation]) {
        let byAddress = observations.grouped(by: \.address)
        for own in byAddress {
            let chains = own.compactMap(\.chain)
            guard let address = own[0].address, !chains.isEmpty else { continue }
            let seen =
                own[0].limits.sightings
                + chains.map { Sighting(Sighting.Question($0.leaf.key.kind), chain: $0.identity) }
            let kept = chains.count == own.count ? [] : sightings[address] ?? []
            sightings[address] = (seen + kept).distinct.prefix(2 * Limits.chainsPerAddress).sorted {
                ($0.question.rawValue, $0.chain ?? "") < ($1.question.rawValue, $1.chain ?? "")
            }
        }
        if sightings.count > AddressMemory.mostAddresses {
            let latest = Set(byAddress.map { $0[0].address })
            sightings = sightings.filter { latest.contains($0.key) }
        }
    }
}

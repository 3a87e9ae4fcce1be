import Support

/// The chains that each address of one endpoint served when it was last seen, by their identities.
package struct AddressMemory: Codable, Equatable, Sendable {
    /// A CDN hands out addresses without end. Past this many, only those of the latest look are kept.
    private static let mostAddresses: Int = 32

    private var chains: [String: [String]] = [:]

    package init() {}

    /// Nil for an address that has not been seen.
    package func chains(at address: String) -> Set<String>? { chains[address].map(Set.init) }
    package var allChains: Set<String> { Set(chains.values.joined()) }

    /// An address that failed may have more than it showed, so what was known of it stays.
    package mutating func see(_ observations: [Observation]) {
        let byAddress = observations.grouped(by: \.address)
        for own in byAddress {
            guard let address = own[0].address, case let seen = own.compactMap(\.chain?.identity), !seen.isEmpty else {
                continue
            }
            let isWhole = seen.count == own.count
            chains[address] = Array(
                (seen + (isWhole ? [] : chains[address] ?? [])).distinct.prefix(Limits.chainsPerAddress)
            ).sorted()
        }
        if chains.count > AddressMemory.mostAddresses {
            let latest = Set(byAddress.map { $0[0].address })
            chains = chains.filter { latest.contains($0.key) }
        }
    }
}

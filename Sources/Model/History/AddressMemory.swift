import Support

/// How each address of one endpoint answered when it was last seen.
package struct AddressMemory: Codable, Equatable, Sendable {
    /// A CDN hands out addresses without end. Past this many, only those of the latest look are kept.
    private static let mostAddresses: Int = 32

    private var answers: [String: [HelloAnswer]] = [:]

    package init() {}

    /// Nil for an address that has not been seen.
    package func answers(at address: String) -> Set<HelloAnswer>? { answers[address].map(Set.init) }
    package var allAnswers: Set<HelloAnswer> { Set(answers.values.joined()) }

    /// An address that failed may have more than it showed, so what was known of it stays.
    package mutating func see(_ observations: [Observation]) {
        let byAddress = observations.grouped(by: \.address)
        for own in byAddress {
            let chains = own.compactMap(\.chain)
            guard let address = own[0].address, !chains.isEmpty else { continue }
            let seen =
                own[0].limits.answers
                + own.compactMap { seen in
                    seen.chain.map {
                        HelloAnswer(
                            HelloAnswer.Question($0.leaf.key.kind), chain: $0.identity, hasBadStaple: seen.staple != nil
                        )
                    }
                }
            let kept = chains.count == own.count ? [] : answers[address] ?? []
            answers[address] = (seen + kept).distinct.prefix(2 * Limits.chainsPerAddress).sorted {
                ($0.question.rawValue, $0.chain ?? "") < ($1.question.rawValue, $1.chain ?? "")
            }
        }
        if answers.count > AddressMemory.mostAddresses {
            let latest = Set(byAddress.map { $0[0].address })
            answers = answers.filter { latest.contains($0.key) }
        }
    }
}

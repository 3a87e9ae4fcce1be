/// How an address answered one kind of hello: with a chain, or with a refusal.
package struct HelloAnswer: Codable, Hashable, Sendable {
    package enum Question: String, Codable, CaseIterable, Sendable {
        case ecdsa, rsa, edwards, tls12, ecdhe, phones

        package init(_ kind: PublicKey.Kind) {
            self =
                switch kind {
                case .ec: .ecdsa
                case .rsa: .rsa
                case .other: kind.isEdwards ? .edwards : .rsa
                }
        }

        /// What a refusal shows.
        package var limit: HandshakeLimits {
            switch self {
            case .ecdsa: .noECDSA
            case .rsa: .noRSA
            case .edwards: []
            case .tls12: .noTLS12
            case .ecdhe: .noECDHE
            case .phones: .refusesPhones
            }
        }
    }

    /// For a chain, the one that asks for its type of key.
    package let question: Question
    /// The chain's identity. Nil for a refusal.
    package let chain: String?

    package init(_ question: Question, chain: String?) {
        self.question = question
        self.chain = chain
    }
}

extension HandshakeLimits {
    /// The refusals that show them.
    package var answers: [HelloAnswer] {
        HelloAnswer.Question.allCases.filter { !isDisjoint(with: $0.limit) }.map { HelloAnswer($0, chain: nil) }
    }
}

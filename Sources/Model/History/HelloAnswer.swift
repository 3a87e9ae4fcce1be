/// How an address answered one kind of hello: with a chain, or with a refusal.
package struct HelloAnswer: Codable, Hashable, Sendable {
    package enum Question: Hashable, CaseIterable, Sendable {
        case ecdsa, rsa, edwards, tls12, ecdhe, phones
        case device(DeviceHello)

        package static let allCases: [Question] =
            [.ecdsa, .rsa, .edwards, .tls12, .ecdhe, .phones] + DeviceHello.allCases.map(device)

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
            case .device(let hello): .refuses(hello)
            }
        }
    }

    /// For a chain, the one that asks for its type of key.
    package let question: Question
    /// The chain's identity. Nil for a refusal.
    package let chain: String?

    /// A chain that comes with a bad staple is another answer than one that does not.
    package init(_ question: Question, chain: String?, hasBadStaple: Bool = false) {
        self.question = question
        self.chain = hasBadStaple ? chain.map { $0 + " with a bad staple" } : chain
    }
}

extension HandshakeLimits {
    /// The refusals that show them.
    package var answers: [HelloAnswer] {
        HelloAnswer.Question.allCases.filter { !isDisjoint(with: $0.limit) }.map { HelloAnswer($0, chain: nil) }
    }
}

extension HelloAnswer.Question: RawRepresentable, Codable {
    package init?(rawValue: String) {
        guard let named = HelloAnswer.Question.allCases.first(where: { $0.rawValue == rawValue }) else { return nil }
        self = named
    }

    /// Its name in the state file.
    package var rawValue: String {
        switch self {
        case .ecdsa: "ecdsa"
        case .rsa: "rsa"
        case .edwards: "edwards"
        case .tls12: "tls12"
        case .ecdhe: "ecdhe"
        case .phones: "phones"
        case .device(let hello): hello.rawValue
        }
    }
}

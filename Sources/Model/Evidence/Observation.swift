import Support

/// What some server behind an address was seen to lack.
package struct HandshakeLimits: OptionSet, Hashable, Sendable {
    package let rawValue: UInt32
    package init(rawValue: UInt32) { self.rawValue = rawValue }

    package static let noTLS12: HandshakeLimits = HandshakeLimits(rawValue: 1)
    package static let noTLS13: HandshakeLimits = HandshakeLimits(rawValue: 2)
    package static let noECDHE: HandshakeLimits = HandshakeLimits(rawValue: 4)
    /// It refused the signature algorithms, curves and ciphers that Android offers.
    package static let refusesPhones: HandshakeLimits = HandshakeLimits(rawValue: 8)
    package static let noECDSA: HandshakeLimits = HandshakeLimits(rawValue: 16)
    package static let noRSA: HandshakeLimits = HandshakeLimits(rawValue: 32)

    /// It refused Android's hello, or some device's own.
    package static let refusesSomeHello: HandshakeLimits = HandshakeLimits(
        DeviceHello.allCases.map(refuses) + [.refusesPhones])

    package static func refuses(_ hello: DeviceHello) -> HandshakeLimits {
        HandshakeLimits(rawValue: noRSA.rawValue << (1 + (DeviceHello.allCases.firstIndex(of: hello) ?? 0)))
    }

    /// Whether a hello for this type of key was refused. In a pool, another server may have sent one.
    package func lacks(_ kind: PublicKey.Kind) -> Bool { !isDisjoint(with: HelloAnswer.Question(kind).limit) }
}

/// A chain seen for a host at one address, or a candidate in a file, or the failure to see one.
package struct Observation: Sendable {
    package enum Failure: Hashable, Sendable, CustomStringConvertible {
        case noHandshake(String)
        /// The server sent one certificate, and hung up with no TLS alert when it was asked for another type.
        case cutOff(String)
        case notProbedYet

        package var description: String {
            switch self {
            case .noHandshake(let cause), .cutOff(let cause): cause
            case .notProbedYet: "not probed yet"
            }
        }
    }

    package let endpoint: HostPort
    /// Nil for a candidate, and for a name that did not resolve.
    package let address: String?
    package let chain: Chain?
    package let failure: Failure?
    /// The proxy that it was seen through, which chose the address.
    package let proxy: String?
    package var limits: HandshakeLimits = []
    /// The handshakes that the address did complete, if it refused some device's.
    package var negotiated: [Negotiated] = []
    /// What is amiss with the OCSP answer that came with the chain.
    package var staple: StapleFault?
    /// For a candidate: the type of the key whose place it takes, if that is known.
    package var replacedKey: PublicKey.Kind?

    package init(endpoint: HostPort, address: String?, chain: Chain?, failure: Failure? = nil, proxy: String? = nil) {
        self.endpoint = endpoint
        self.address = address
        self.chain = chain
        self.failure = failure
        self.proxy = proxy
    }

    package var error: String? { failure?.description }
}

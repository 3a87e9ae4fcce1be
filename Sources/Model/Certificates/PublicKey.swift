/// A public key, by its type and its hashes.
package struct PublicKey: Hashable, Sendable {
    package enum Kind: Hashable, Sendable, CustomStringConvertible {
        case rsa(bits: Int)
        case ec(curve: String)
        case other(name: String)

        package var description: String {
            switch self {
            case .rsa(let bits): "RSA \(bits)"
            case .ec(let curve): "EC \(curve)"
            case .other(let name): name
            }
        }

        /// Ed25519 or Ed448.
        package var isEdwards: Bool { if case .other(let name) = self { name.hasPrefix("Ed") } else { false } }

        /// A server holds at most one certificate of each family for a name.
        package var family: String {
            switch self {
            case .rsa: "RSA"
            case .ec: "EC"
            case .other(let name): name
            }
        }
    }

    package let kind: Kind
    package let pin: Pin
    package let sha1Pin: Pin

    /// The SHA-256 of the key without its SubjectPublicKeyInfo header, which people pin by mistake.
    package let bareHash: Pin?

    /// The pin of its usual form. An EC key may also be written compressed, or with its curve spelt out.
    private let usualPin: Pin

    package static func == (left: PublicKey, right: PublicKey) -> Bool { left.usualPin == right.usualPin }
    package func hash(into hasher: inout Hasher) { hasher.combine(usualPin) }

    /// Too short, or with a private scalar that anybody can guess.
    package var isBreakable: Bool { if case .rsa(let bits) = kind { bits < 2048 } else { TinyKeys.contains(pin) } }

    package init(kind: Kind, pin: Pin, sha1Pin: Pin, bareHash: Pin? = nil, usualPin: Pin? = nil) {
        self.usualPin = usualPin ?? pin
        self.bareHash = bareHash
        self.kind = kind
        self.pin = pin
        self.sha1Pin = sha1Pin
    }
}

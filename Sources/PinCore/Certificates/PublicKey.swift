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

    package init(kind: Kind, pin: Pin, sha1Pin: Pin) {
        self.kind = kind
        self.pin = pin
        self.sha1Pin = sha1Pin
    }
}

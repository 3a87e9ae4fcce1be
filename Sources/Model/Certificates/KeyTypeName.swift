import Support

/// A type of key, or a whole family, as people write it: `RSA 2048`, `P-256` or `ECDSA`.
package struct KeyTypeName: Codable, Hashable, Sendable, CustomStringConvertible {
    package let description: String

    package static let forms: String = "a type of key such as RSA 2048, RSA, P-256, P-384, ECDSA or Ed25519"

    private static let spellings: [String: String] = [
        "rsa": "RSA", "ec": "EC", "ecdsa": "EC", "ed25519": "Ed25519", "ed448": "Ed448",
        "p256": "EC P-256", "prime256v1": "EC P-256", "secp256r1": "EC P-256", "p384": "EC P-384",
        "secp384r1": "EC P-384", "p521": "EC P-521", "secp521r1": "EC P-521",
    ]

    package init?(_ text: String) {
        let plain = text.lowercased().filter { $0.isLetter || $0.isNumber }
        let curve = (plain.removingPrefix("ecdsa") ?? plain.removingPrefix("ec")).flatMap {
            $0.hasPrefix("p") ? $0 : nil
        }
        if let name = KeyTypeName.spellings[curve ?? plain] {
            description = name
        } else if let bits = plain.removingPrefix("rsa").flatMap({ Int($0) }), (512...16_384).contains(bits) {
            description = "RSA \(bits)"
        } else {
            return nil
        }
    }

    package func covers(_ kind: PublicKey.Kind) -> Bool {
        description == kind.family || description == kind.description
    }
}

import FoundationEssentials
import Support

/// The hash of a DER SubjectPublicKeyInfo: SHA-256, or SHA-1 for the clients that take it. It names a key.
package struct Pin: Hashable, Sendable, CustomStringConvertible {
    /// The lengths of the two kinds in base64, with their padding.
    package static let sha256Length: Int = 44
    package static let sha1Length: Int = 28

    package let base64: String

    package init(digest: some Sequence<UInt8>) { base64 = Data(digest).base64EncodedString() }

    /// For text that pinwatch itself wrote.
    init(canonical: String) { base64 = canonical }

    /// Reads a SHA-256 pin as a person would paste it: with any client's prefix, padded or not, URL-safe or not.
    package init?(pasted text: String) {
        let whole = text.trimmed
        let forms = [whole, whole.removingPrefix("sha256/"), whole.removingPrefix("sha256//")].compactMap(\.self)
        guard let digest = forms.compactMap(Base64.tolerant).first(where: { $0.count == 32 }) else { return nil }
        self.init(digest: digest)
    }

    package var description: String { base64 }
    package var digest: [UInt8] { Base64.strict(base64) ?? [] }
    package var isSHA1: Bool { digest.count == 20 }
}

extension Pin: Codable {
    package init(from decoder: any Decoder) throws {
        guard let digest = Base64.strict(try String(from: decoder)) else {
            throw DecodingError.dataCorrupted(.init(codingPath: decoder.codingPath, debugDescription: "not base64"))
        }
        self.init(digest: digest)
    }

    package func encode(to encoder: any Encoder) throws { try base64.encode(to: encoder) }
}

extension Pin: JSONValue {
    package var json: JSON { .string(base64) }
}

import Support

/// The hash of a whole certificate, as people write it: hex, with or without colons or spaces.
package enum Fingerprint {
    /// Of SHA-1 and SHA-256.
    package static let lengths: [Int] = [20, 32]

    package static func bytes(_ text: String) -> [UInt8]? {
        guard text.utf8.count <= 128, let bytes = [UInt8](hex: text.filter { $0 != ":" && !$0.isWhitespace }),
            lengths.contains(bytes.count)
        else { return nil }
        return bytes
    }
}

extension Fingerprint {
    package static func isInHex(_ byte: UInt8) -> Bool {
        switch Unicode.Scalar(byte) {
        case "0"..."9", "a"..."f", "A"..."F", ":": true
        default: false
        }
    }
}

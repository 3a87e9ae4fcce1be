import FoundationEssentials

/// The ways in which clients decode base64. They differ, and the difference decides who connects.
package enum Base64 {
    /// Padded, in the standard alphabet, with nothing else.
    package static func strict(_ text: String) -> [UInt8]? {
        let letters = text.utf8.prefix(while: isLetter)
        let padding = text.utf8.dropFirst(letters.count)
        guard text.utf8.count % 4 == 0, padding.count <= 2, padding.allSatisfy({ $0 == pad }) else { return nil }
        return decode(letters)
    }

    /// Okio's decoder: padding is optional; URL-safe letters and white space are accepted.
    package static func tolerant(_ text: String) -> [UInt8]? {
        var letters = text.utf8.filter { !" \t\r\n".utf8.contains($0) }
        while letters.last == pad { letters.removeLast() }
        letters = letters.map { $0 == UInt8(ascii: "-") ? UInt8(ascii: "+") : $0 }
            .map { $0 == UInt8(ascii: "_") ? UInt8(ascii: "/") : $0 }
        return letters.allSatisfy(isLetter) ? decode(letters) : nil
    }

    /// Android's decoder: foreign characters are skipped; padding is optional, but must be right and last.
    package static func android(_ text: String) -> [UInt8]? {
        let kept = text.utf8.filter { isLetter($0) || $0 == pad }
        let letters = kept.prefix(while: isLetter)
        let padding = kept.dropFirst(letters.count)
        let isPadded = kept.count % 4 == 0 && padding.count <= 2 && padding.allSatisfy { $0 == pad }
        return padding.isEmpty || isPadded ? decode(letters) : nil
    }

    /// Apple's decoder: foreign characters are skipped, and a last group of fewer than four is lost.
    package static func apple(_ text: String) -> [UInt8]? {
        let kept = text.utf8.filter { isLetter($0) || $0 == pad }
        return decode(kept.prefix(kept.count / 4 * 4).prefix(while: isLetter))
    }

    private static let pad: UInt8 = UInt8(ascii: "=")

    package static func isLetter(_ byte: UInt8) -> Bool {
        switch Unicode.Scalar(byte) {
        case "A"..."Z", "a"..."z", "0"..."9", "+", "/": true
        default: false
        }
    }

    private static func decode(_ letters: some Collection<UInt8>) -> [UInt8]? {
        guard letters.count % 4 != 1 else { return nil }
        let padded = Data(letters) + Data(repeating: pad, count: (4 - letters.count % 4) % 4)
        return Data(base64Encoded: padded).map(Array.init)
    }
}

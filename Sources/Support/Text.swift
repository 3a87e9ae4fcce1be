import FoundationEssentials

extension StringProtocol {
    package var trimmed: String {
        let whole = String(self)
        if [whole.utf8.first, whole.utf8.last].allSatisfy({ (33..<127).contains($0 ?? 0) }) { return whole }
        var rest = whole.drop(while: \.isWhitespace)
        while rest.last?.isWhitespace == true { rest = rest.dropLast() }
        return String(rest)
    }

    /// The lines, whichever of LF, CRLF and CR ends them.
    package var lines: [String] {
        split(omittingEmptySubsequences: false) { $0 == "\n" || $0 == "\r\n" || $0 == "\r" }.map { String($0) }
    }

    /// Whether a file's name has this ending, which is in lower case, in any letter case.
    package func hasEnding(_ ending: String) -> Bool { String(suffix(ending.count)).lowercased() == ending }

    /// What follows `prefix`, or nil if the text does not start with it.
    package func removingPrefix(_ prefix: String) -> String? {
        hasPrefix(prefix) ? String(dropFirst(prefix.count)) : nil
    }

    /// The text in quotes, cut short enough for a one-line message. A key that was pasted by mistake is left out.
    package var quoted: String {
        looksLikeKey ? "(a pasted key)" : "\"\(prefix(80))\(dropFirst(80).isEmpty ? "" : "...")\""
    }

    /// It holds a private key in PEM, or is a long run of base64 that starts as DER does.
    package var looksLikeKey: Bool {
        utf8.contains("PRIVATE KEY-".utf8)
            || (utf8.count >= 60 && ["MI", "MH", "ME", "MC4", "LS0tLS1"].contains(where: hasPrefix)
                && !utf8.contains(UInt8(ascii: ".")))
    }

    /// Safe as the path of a URL.
    package var percentEncodedPath: String {
        var parts = URLComponents()
        parts.path = String(self)
        return parts.percentEncodedPath
    }

    /// The text as one word of a shell command.
    package var shellWord: String {
        let plain = !isEmpty && allSatisfy { $0.isASCII && ($0.isLetter || $0.isNumber || "/._-:=+,@".contains($0)) }
        return plain ? String(self) : "'" + String(self).replacing("'", with: "'\\''") + "'"
    }
}

extension [String] {
    /// As the lines of a file.
    package var asText: String { map { $0 + "\n" }.joined() }
}

extension Sequence<UInt8> {
    package var hex: String { map { String($0, radix: 16).zeroPadded(to: 2) }.joined() }
}

extension [UInt8] {
    /// Nil unless the text is pairs of hex digits and nothing else.
    package init?(hex text: some StringProtocol) {
        let digits = text.compactMap { $0.isASCII ? $0.hexDigitValue : nil }
        guard digits.count == text.utf8.count, digits.count % 2 == 0 else { return nil }
        self = stride(from: 0, to: digits.count, by: 2).map { UInt8(digits[$0] << 4 | digits[$0 + 1]) }
    }
}

extension String {
    package func zeroPadded(to width: Int) -> String {
        String(repeating: "0", count: Swift.max(0, width - count)) + self
    }

    /// The text cut between code points into pieces of at most `limit` bytes.
    package func pieces(ofBytes limit: Int) -> [String] {
        var pieces = [""]
        for scalar in unicodeScalars {
            if pieces[pieces.count - 1].utf8.count + scalar.utf8.count > limit { pieces.append("") }
            pieces[pieces.count - 1].unicodeScalars.append(scalar)
        }
        return pieces
    }
}

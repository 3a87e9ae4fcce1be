extension StringProtocol {
    package var trimmed: String {
        var rest = self[...].drop(while: \.isWhitespace)
        while rest.last?.isWhitespace == true { rest = rest.dropLast() }
        return String(rest)
    }

    /// The lines, whichever of LF, CRLF and CR ends them.
    package var lines: [String] {
        split(omittingEmptySubsequences: false) { $0 == "\n" || $0 == "\r\n" || $0 == "\r" }.map { String($0) }
    }

    /// What follows `prefix`, or nil if the text does not start with it.
    package func removingPrefix(_ prefix: String) -> String? {
        hasPrefix(prefix) ? String(dropFirst(prefix.count)) : nil
    }

    /// The text in quotes, cut short enough for a one-line message.
    package var quoted: String { "\"\(prefix(80))\(dropFirst(80).isEmpty ? "" : "...")\"" }

    /// Safe in a URL's path or query.
    package var percentEncoded: String {
        utf8.map { byte in
            let letter = Character(Unicode.Scalar(byte))
            return letter.isASCII && (letter.isLetter || letter.isNumber || "/._-~".contains(letter))
                ? String(letter) : "%" + [byte].hex.uppercased()
        }
        .joined()
    }

    /// The text as one word of a shell command.
    package var shellWord: String {
        let plain = !isEmpty && allSatisfy { $0.isASCII && ($0.isLetter || $0.isNumber || "/._-:=+,@".contains($0)) }
        return plain ? String(self) : "'" + String(self).replacing("'", with: "'\\''") + "'"
    }
}

extension Sequence<UInt8> {
    package var hex: String { map { String($0, radix: 16).zeroPadded(to: 2) }.joined() }
}

extension String {
    package func zeroPadded(to width: Int) -> String {
        String(repeating: "0", count: Swift.max(0, width - count)) + self
    }
}

/// "a", "a and b", "a, b and c"; past `limit`, "a, b and 7 more".
package func listed(_ items: [String], limit: Int = 5, joiner: String = "and") -> String {
    let shown = items.count > limit ? items.prefix(limit) + ["\(items.count - limit) more"] : items
    guard shown.count > 1, let last = shown.last else { return shown.joined() }
    return shown.dropLast().joined(separator: ", ") + " \(joiner) " + last
}

/// "1 host", "2 hosts".
package func counted(_ count: Int, _ noun: String, _ plural: String? = nil) -> String {
    "\(count) \(count == 1 ? noun : plural ?? noun + "s")"
}

/// A number to at most three decimals, with no trailing ".0".
package func plainNumber(_ value: Double) -> String {
    let rounded = (value * 1000).rounded() / 1000
    return Int(exactly: rounded).map(String.init) ?? String(rounded)
}

extension String {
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

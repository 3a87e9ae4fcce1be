import PKI

/// Cuts code into tokens, in any of the languages with C's comments.
struct Scanner {
    private static let pairs: [[UInt8]] = ["==", "!=", "->", "=>", "+=", "<=", ">=", "&&", "||"].map { Array($0.utf8) }
    private static let lineFeed: UInt8 = UInt8(ascii: "\n")
    /// C++ allows a raw string's delimiter this many characters.
    private static let longestDelimiter: Int = 16
    private static let longestRegex: Int = 1000

    private var rest: ArraySlice<UInt8>
    private var line: Int = 1
    private var tokens: [Token] = []
    private let language: Language?

    static func tokens(in text: String, language: Language?) -> [Token] {
        var scanner = Scanner(rest: Array(text.utf8)[...], language: language)
        while let byte = scanner.rest.first { scanner.scan(from: byte) }
        return scanner.tokens
    }

    private mutating func scan(from byte: UInt8) {
        let start = line
        if byte <= UInt8(ascii: " ") || byte == UInt8(ascii: "@") {
            skip(1)
        } else if rest.starts(with: "//".utf8) {
            skip(rest.prefix { $0 != Scanner.lineFeed }.count)
        } else if rest.starts(with: "/*".utf8) {
            skipBlockComment()
        } else if language == .script, byte == UInt8(ascii: "/"), let length = regexLength {
            tokens.append(Token(kind: .mark, text: take(length), line: start))
        } else if language == .c, rest.starts(with: "R\"".utf8), let text = rawString() {
            add(string: text, line: start)
        } else if "\"'`".utf8.contains(byte) {
            add(string: string(quotedBy: byte), line: start)
        } else if Scanner.isWordByte(byte) {
            tokens.append(Token(kind: .word, text: take(rest.prefix(while: Scanner.isWordByte).count), line: start))
        } else {
            tokens.append(
                Token(kind: .mark, text: take(Scanner.pairs.contains { rest.starts(with: $0) } ? 2 : 1), line: start))
        }
    }

    /// Of a script's regular expression, in which quotes and slashes start nothing. After a value a slash divides, and
    /// beside an angle bracket it is markup.
    private var regexLength: Int? {
        if let last = tokens.last, last.kind == .mark ? last.is(")", "]", "}", "<", ">") : !last.is("return") {
            return nil
        }
        var (isEscaped, isInClass) = (false, false)
        for (offset, byte) in rest.prefix(Scanner.longestRegex).enumerated().dropFirst() {
            switch Unicode.Scalar(byte) {
            case "\n": return nil
            case _ where isEscaped: isEscaped = false
            case "\\": isEscaped = true
            case "[", "]": isInClass = byte == UInt8(ascii: "[")
            case "/" where !isInClass: return offset + 1
            default: break
            }
        }
        return nil
    }

    private mutating func skipBlockComment() {
        var depth = 0
        repeat {
            let opens = rest.starts(with: "/*".utf8) && (depth == 0 || language?.nestsComments == true)
            let closes = rest.starts(with: "*/".utf8)
            depth += opens ? 1 : closes ? -1 : 0
            skip(opens || closes ? 2 : 1)
        } while depth > 0 && !rest.isEmpty
    }

    private mutating func add(string text: String, line: Int) {
        if language?.joinsAdjacentStrings == true, tokens.last?.kind == .string {
            tokens[tokens.count - 1].text += text
        } else {
            tokens.append(Token(kind: .string, text: text, line: line))
        }
    }

    /// Escapes are left as they are written.
    private mutating func string(quotedBy byte: UInt8) -> String {
        let quote = rest.starts(with: [byte, byte, byte]) ? [byte, byte, byte] : [byte]
        let spansLines = quote.count > 1 || byte == UInt8(ascii: "`")
        var end = rest.startIndex + quote.count
        while end < rest.endIndex, !rest[end...].starts(with: quote),
            spansLines || rest[end] != Scanner.lineFeed || isInPEM(upTo: end)
        {
            end += rest[end] == UInt8(ascii: "\\") ? 2 : 1
        }
        skip(quote.count)
        defer { skip(quote.count) }
        return take(end - rest.startIndex)
    }

    /// A certificate is often carried over lines with backslashes, which the preprocessor has taken out.
    private func isInPEM(upTo end: Int) -> Bool { rest[..<end].prefix(40).find("-----BEGIN") != nil }

    private mutating func rawString() -> String? {
        let delimiter = rest.dropFirst(2).prefix(Scanner.longestDelimiter + 1).prefix { $0 != UInt8(ascii: "(") }
        guard delimiter.count <= Scanner.longestDelimiter else { return nil }
        skip(delimiter.count + "R\"(".count)
        let close = rest.find(Array(")".utf8) + delimiter + "\"".utf8) ?? rest.endIndex..<rest.endIndex
        defer { skip(close.count) }
        return take(close.lowerBound - rest.startIndex)
    }

    private mutating func skip(_ count: Int) {
        line += rest.prefix(count).count { $0 == Scanner.lineFeed }
        rest = rest.dropFirst(count)
    }

    private mutating func take(_ count: Int) -> String {
        defer { skip(count) }
        return String(decoding: rest.prefix(count), as: UTF8.self)
    }

    private static func isWordByte(_ byte: UInt8) -> Bool {
        switch Unicode.Scalar(byte) {
        case "a"..."z", "A"..."Z", "0"..."9", "_", "$", "\u{80}"...: true
        default: false
        }
    }
}

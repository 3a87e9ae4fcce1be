import Support

/// A file's tokens without its comments and its `#if DEBUG` code, and with its brackets paired.
struct Code {
    let file: String
    private(set) var tokens: [Token] = []
    /// For each bracket, the position of its partner.
    private(set) var partner: [Int: Int] = [:]
    /// For each token, the open bracket that it stands in.
    private(set) var parent: [Int?] = []
    /// The positions of each word.
    private(set) var uses: [String: [Int]] = [:]

    init(_ input: InputFile) throws(InputError) {
        file = input.name
        scan(Array(Code.withoutDebugCode(try input.text()).utf8))
        var open: [Int] = []
        for (index, token) in tokens.enumerated() {
            if token.is(")", "]", "}"), let start = open.popLast() { (partner[start], partner[index]) = (index, start) }
            parent.append(open.last)
            if token.is("(", "[", "{") { open.append(index) }
            if token.kind == .word { uses[token.text, default: []].append(index) }
        }
    }

    /// Past either end there is an empty mark.
    subscript(index: Int) -> Token {
        tokens.indices.contains(index) ? tokens[index] : Token(kind: .mark, text: "", line: 0)
    }

    func place(_ index: Int) -> Place { Place(file, line: self[index].line) }
    func inside(_ open: Int) -> Range<Int> { open + 1..<max(open + 1, partner[open] ?? 0) }
    func text(_ range: Range<Int>) -> String { range.prefix(24).map { self[$0].text }.joined() }

    /// The parts of `range` between the marks `separator` that stand in no further bracket.
    func split(_ range: Range<Int>, at separator: String) -> [Range<Int>] {
        var parts: [Range<Int>] = []
        var start = range.lowerBound
        var index = range.lowerBound
        while index < range.upperBound {
            if self[index].is(separator) {
                parts.append(start..<index)
                start = index + 1
            }
            index = max(index, partner[index] ?? 0) + 1
        }
        return parts + (start < range.upperBound ? [start..<range.upperBound] : [])
    }

    /// The expression that starts at `start`. A line break ends it, unless an operator carries it on.
    func expression(from start: Int) -> Range<Int> {
        var end = start
        while end < tokens.count, !self[end].is(";", ",", ")", "]", "}") {
            if end > start, self[end].line > self[end - 1].line, !self[end].is("+", ".", "?", ":", "else"),
                !self[end - 1].is("+", ".", "?", ":")
            {
                break
            }
            end = max(end, partner[end] ?? 0) + 1
        }
        return start..<end
    }

    private static func withoutDebugCode(_ text: String) -> String {
        var branches: [Bool?] = []
        return text.lines.map { line in
            guard line.utf8.contains(UInt8(ascii: "#")), case let words = line.split(whereSeparator: \.isWhitespace),
                let first = words.first, first.hasPrefix("#")
            else {
                return branches.contains(false) ? "" : line
            }
            let condition = words.dropFirst().joined()
            if first.hasPrefix("#if") {
                branches.append(condition == "DEBUG" ? first == "#ifndef" : condition == "!DEBUG" ? true : nil)
            }
            if first.hasPrefix("#el"), !branches.isEmpty { branches[branches.count - 1]?.toggle() }
            if first == "#endif" { _ = branches.popLast() }
            return first == "#define" && words.count > 2 && !branches.contains(false)
                ? "let \(words[1]) = \(words.dropFirst(2).joined(separator: " "))" : ""
        }
        .joined(separator: "\n")
    }

    private mutating func scan(_ bytes: [UInt8]) {
        var rest = bytes[...]
        var line = 1
        func take(_ count: Int) -> String {
            let piece = rest.prefix(count)
            rest = rest.dropFirst(count)
            line += piece.count { $0 == 10 }
            return String(decoding: piece, as: UTF8.self)
        }
        func isWordByte(_ byte: UInt8) -> Bool {
            byte > 127 || byte == 95 || byte == 36 || (48...57).contains(byte) || (97...122).contains(byte | 32)
        }
        while let byte = rest.first {
            let start = line
            if byte <= 32 || byte == UInt8(ascii: "@") {
                _ = take(1)
            } else if rest.starts(with: "//".utf8) {
                _ = take(rest.prefix { $0 != 10 }.count)
            } else if rest.starts(with: "/*".utf8) {
                _ = take((rest.dropFirst(2).firstRange(of: "*/".utf8)?.upperBound ?? rest.endIndex) - rest.startIndex)
            } else if "\"'`".utf8.contains(byte) {
                let quote = rest.starts(with: [byte, byte, byte]) ? [byte, byte, byte] : [byte]
                var end = rest.startIndex + quote.count
                while end < rest.endIndex, !rest[end...].starts(with: quote),
                    rest[end] != 10 || quote.count == 3 || byte == 96
                { end += rest[end] == 92 ? 2 : 1 }
                _ = take(quote.count)
                tokens.append(Token(kind: .string, text: take(end - rest.startIndex), line: start))
                _ = take(quote.count)
            } else {
                let length =
                    isWordByte(byte)
                    ? rest.prefix(while: isWordByte).count
                    : ["==", "!=", "->", "=>", "+=", "<=", ">="].contains { rest.starts(with: $0.utf8) } ? 2 : 1
                tokens.append(Token(kind: isWordByte(byte) ? .word : .mark, text: take(length), line: start))
            }
        }
    }
}

import PKI
import Support

/// A file's tokens without its comments and what a release build leaves out, and with its brackets paired.
package struct Code {
    package let file: String
    package let language: Language?
    package let tokens: [Token]
    /// For each line under an `#if` that the build decides, the branches around it.
    let branches: [Int: [Preprocessor.Branch]]
    /// For each bracket, the position of its partner.
    private(set) var partner: [Int: Int] = [:]
    /// For each token, the open bracket that it stands in.
    package private(set) var parent: [Int?] = []
    /// The positions of each word.
    package private(set) var uses: [String: [Int]] = [:]

    /// The positions of the strings that may have names in them.
    private(set) var templates: [Int] = []

    /// Each bracket has its partner, unless the branches of an `#if` share one. If not, the scanner has misread something.
    package var isBalanced: Bool {
        !branches.isEmpty
            || tokens.indices.allSatisfy { !tokens[$0].is("(", "[", "{", ")", "]", "}") || partner[$0] != nil }
    }

    init(_ input: InputFile, flavor: String? = nil) throws(InputError) {
        file = input.name
        language = Language(path: file)
        let preprocessed = Preprocessor(
            file.hasEnding(".html") ? Code.scripts(in: input.decoded) : try input.text(), flavor: flavor)
        branches = preprocessed.branches
        tokens = Scanner.tokens(in: preprocessed.text, language: language)
        var open: [Int] = []
        for (index, token) in tokens.enumerated() {
            if token.is(")", "]", "}"), let start = open.popLast() {
                partner[start] = index
                partner[index] = start
            }
            parent.append(open.last)
            if token.is("(", "[", "{") { open.append(index) }
            if token.kind == .string, token.text.utf8.contains(where: "$(".utf8.contains) { templates.append(index) }
            if token.kind == .word { uses[token.text, default: []].append(index) }
        }
    }

    /// A page's scripts, on their own lines.
    private static func scripts(in page: String) -> String {
        var rest = Array(page.utf8)[...]
        var kept: [UInt8] = []
        while let tag = rest.find("<script"), let start = rest[tag.upperBound...].find(">")?.upperBound {
            let end = rest[start...].find("</script")?.lowerBound ?? rest.endIndex
            kept += rest[..<start].filter { $0 == UInt8(ascii: "\n") } + rest[start..<end] + ";".utf8
            rest = rest[end...]
        }
        return String(decoding: kept, as: UTF8.self)
    }

    /// Past either end there is an empty mark.
    package subscript(index: Int) -> Token {
        tokens.indices.contains(index) ? tokens[index] : Token(kind: .mark, text: "", line: 0)
    }

    package func place(_ index: Int) -> Place { Place(file, line: self[index].line) }
    package func inside(_ open: Int) -> Range<Int> { open + 1..<max(open + 1, partner[open] ?? 0) }
    /// The position after the bracket that closes `open`.
    package func after(_ open: Int) -> Int { inside(open).upperBound + 1 }
    package func arguments(at open: Int) -> [Range<Int>] { split(inside(open), at: ",") }
    package func mentions(_ words: String...) -> Bool { words.contains { uses[$0] != nil } }
    /// The open brackets around a position, innermost first.
    package func brackets(around index: Int) -> [Int] {
        Array(
            sequence(first: index) { parent.indices.contains($0) ? parent[$0] : nil }.dropFirst().prefix(Limits.nesting)
        )
    }
    package func text(_ range: Range<Int>) -> String { range.prefix(24).map { self[$0].text }.joined() }

    /// The parts of `range` between the marks `separator` that stand in no further bracket.
    package func split(_ range: Range<Int>, at separator: String) -> [Range<Int>] {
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
    package func expression(from start: Int) -> Range<Int> {
        var end = start
        while end < tokens.count, !self[end].is(";", ",", ")", "]", "}") {
            if end > start, self[end].line > self[end - 1].line, !self[end].is("+", ".", "?", ":", "else", "&&", "||"),
                !self[end - 1].is("+", ".", "?", ":", "else", "&&", "||", "=>", "to")
            {
                break
            }
            end = max(end, partner[end] ?? 0) + 1
        }
        return start..<end
    }
}

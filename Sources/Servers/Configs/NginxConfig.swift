import Support
import System

/// The directives of an nginx config, with those of the files that it includes.
package struct NginxConfig {
    package private(set) var directives: [Directive] = []
    private let folder: String

    package init(at path: String, reach: Reach) throws(InputError) {
        folder = path.folder
        try read(path, in: [], depth: 0, reach: reach)
    }

    private mutating func read(_ path: String, in outer: [Place], depth: Int, reach: Reach) throws(InputError) {
        guard depth < Directive.deepestInclude else { throw InputError(file: path, "is included in a circle") }
        var blocks = outer
        var words: [String] = []
        var start = Place(path)
        for (index, line) in try Files.read(path, mayBeEmpty: true).text().lines.enumerated() {
            for (token, isMark) in NginxConfig.tokens(in: Array(line.utf8)[...]) {
                if words.isEmpty { start = Place(path, line: index + 1) }
                guard isMark else {
                    words.append(token)
                    continue
                }
                if let name = words.first {
                    directives.append(
                        Directive(name: name, values: Array(words.dropFirst()), place: start, block: blocks.last))
                }
                if token == "{" { blocks.append(start) }
                if token == "}", blocks.count > outer.count { blocks.removeLast() }
                if words.count == 2, words[0] == "include" {
                    for included in try Files.included(folder.joining(words[1]), reach: reach) {
                        try read(included, in: blocks, depth: depth + 1, reach: reach)
                    }
                }
                words = []
            }
        }
    }

    /// A line's words without their quotes, and its marks `;`, `{` and `}`.
    private static func tokens(in line: ArraySlice<UInt8>) -> [(text: String, isMark: Bool)] {
        var tokens: [(text: String, isMark: Bool)] = []
        var rest = line
        func isMark(_ byte: UInt8) -> Bool {
            byte == UInt8(ascii: ";") || byte == UInt8(ascii: "{") || byte == UInt8(ascii: "}")
        }
        func isSpace(_ byte: UInt8) -> Bool { byte <= UInt8(ascii: " ") }
        while case let start = rest.drop(while: isSpace), let first = start.first, first != UInt8(ascii: "#") {
            let isQuoted = first == UInt8(ascii: "\"") || first == UInt8(ascii: "'")
            var end = start.startIndex + 1
            var isInVariable = false
            while !isMark(first), end < line.endIndex {
                let byte = line[end]
                if byte == UInt8(ascii: "{"), line[end - 1] == UInt8(ascii: "$") { isInVariable = true }
                if isQuoted ? byte == first : isSpace(byte) || (isMark(byte) && !isInVariable) { break }
                if byte == UInt8(ascii: "}") { isInVariable = false }
                end = min(line.endIndex, end + (isQuoted && byte == UInt8(ascii: "\\") ? 2 : 1))
            }
            tokens.append((String(decoding: start[..<end].dropFirst(isQuoted ? 1 : 0), as: UTF8.self), isMark(first)))
            rest = line[end...].dropFirst(isQuoted ? 1 : 0)
        }
        return tokens
    }
}

extension Files {
    /// The files that a pattern in a server's config names. A folder stands for the files in it.
    static func included(_ pattern: String, reach: Reach) throws(InputError) -> [String] {
        try matching(reach(pattern.folder).joining(pattern.fileName)).map { path throws(InputError) in
            isFolder(path) ? try paths(in: path).filter { !isFolder($0) } : [path]
        }.flatMap(\.self)
    }
}

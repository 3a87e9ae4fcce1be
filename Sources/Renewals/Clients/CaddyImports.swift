import Support
import System

/// Turns a Caddyfile into the lines that Caddy would parse: with its files and snippets in place of their imports.
struct CaddyImports {
    typealias Line = (words: [String], place: Place)

    /// Ends a file or a snippet that imports itself.
    private static let deepest: Int = 8
    private static let mostLines: Int = 1_000_000

    private let machine: Machine?
    private var snippets: [String: [Line]] = [:]
    private var count: Int = 0

    /// An import that leads nowhere stays, and so does a named block's placeholder, as an import.
    static func lines(of file: InputFile, on machine: Machine?) throws -> [Line] {
        var imports = CaddyImports(machine: machine)
        return try imports.expand(try ownLines(of: file), depth: 0)
    }

    /// With each variable's default filled in.
    private static func ownLines(of file: InputFile) throws -> [Line] {
        try file.text().lines.enumerated().compactMap { index, text -> Line? in
            let filled = text.replacing(compiledOnce(/\{\$\w+:([^}]*)\}/)) { $0.1 }
            let words = filled.split(whereSeparator: \.isWhitespace).prefix { !$0.hasPrefix("#") }.map(String.init)
            return words.isEmpty ? nil : (words, Place(file.name, line: index + 1))
        }
    }

    private mutating func expand(_ lines: [Line], depth: Int) throws -> [Line] {
        var rest = lines[...]
        var expanded: [Line] = []
        while let line = rest.popFirst() {
            count += 1
            guard count <= CaddyImports.mostLines else {
                throw InputError(
                    line.place, "with its imports, it is over the limit of \(CaddyImports.mostLines) lines")
            }
            let first = line.words[0]
            if first.hasPrefix("("), first.hasSuffix(")"), line.words.last == "{" {
                snippets[String(first.dropFirst().dropLast())] = try CaddyImports.block(of: line, from: &rest)
            } else if first == "import", line.words.count > 1 {
                let block = try CaddyImports.block(of: line, from: &rest)
                let words = line.words.dropFirst().filter { $0 != "{" }.map { $0.replacing("\"", with: "") }
                guard depth < CaddyImports.deepest else {
                    throw InputError(line.place, "its imports go round in a circle")
                }
                guard let name = words.first, let body = try snippets[name] ?? files(matching: name, from: line.place)
                else {
                    expanded.append((["import"] + words, line.place))
                    continue
                }
                let filled = body.flatMap { CaddyImports.fill($0, arguments: Array(words.dropFirst()), block: block) }
                expanded += try expand(filled, depth: depth + 1)
            } else {
                expanded.append(line)
            }
        }
        return expanded
    }

    /// Nil if there is none.
    private func files(matching pattern: String, from place: Place) throws -> [Line]? {
        let path = pattern.hasPrefix("/") ? machine?.reach(pattern.folder).joining(pattern.fileName) : nil
        let paths = try Files.matching(path ?? place.file.folder.joining(pattern)).filter { !Files.isFolder($0) }
        return paths.isEmpty
            ? nil : try paths.flatMap { try CaddyImports.ownLines(of: try Files.read($0, mayBeEmpty: true)) }
    }

    /// Takes the lines between the brace that ends `line`, if one does, and its partner.
    private static func block(of line: Line, from rest: inout ArraySlice<Line>) throws -> [Line] {
        guard line.words.last == "{" else { return [] }
        var (open, inside): (Int, [Line]) = (1, [])
        while let next = rest.popFirst() {
            open += next.words.openedBraces
            guard open > 0 else { return inside }
            inside.append(next)
        }
        throw InputError(line.place, "has unbalanced braces: it may be truncated")
    }

    private static func fill(_ line: Line, arguments: [String], block: [Line]) -> [Line] {
        if line.words == ["{block}"] { return block }
        if line.words[0].hasPrefix("{blocks.") { return [(["import"], line.place)] }
        let words = line.words.flatMap { word in
            word == "{args[:]}"
                ? arguments
                : [
                    word.replacing(compiledOnce(/\{args[.\[](\d+)\]?\}/)) { match in
                        Int(match.1).flatMap { arguments.dropFirst($0).first } ?? String(match.0)
                    }
                ]
        }
        return words.isEmpty ? [] : [(words, line.place)]
    }
}

extension [String] {
    /// Of a Caddyfile's line, less those that it closes.
    var openedBraces: Int { count { $0 == "{" } - count { $0 == "}" } }
}

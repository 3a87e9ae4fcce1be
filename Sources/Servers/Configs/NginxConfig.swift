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
            let tokens = line.matches(of: /#.*|"((?:[^"\\]|\\.)*)"|'([^']*)'|[;{}]|(?:\$\{\w+\}|[^\s;{}])+/)
            for token in tokens where !token.0.hasPrefix("#") {
                if words.isEmpty { start = Place(path, line: index + 1) }
                guard [";", "{", "}"].contains(token.0) else {
                    words.append(String(token.1 ?? token.2 ?? token.0))
                    continue
                }
                if let name = words.first {
                    directives.append(
                        Directive(name: name, values: Array(words.dropFirst()), place: start, block: blocks.last))
                }
                if token.0 == "{" { blocks.append(start) }
                if token.0 == "}", blocks.count > outer.count { blocks.removeLast() }
                if words.count == 2, words[0] == "include" {
                    for included in try Files.included(folder.joining(words[1]), reach: reach) {
                        try read(included, in: blocks, depth: depth + 1, reach: reach)
                    }
                }
                words = []
            }
        }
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

import Documents
import Support

/// Works out constant expressions. Whatever the source alone does not settle is `.opaque`, and never guessed.
struct Evaluator {
    let code: Code
    let tree: SourceTree
    var bound: [String: Node] = [:]
    var depth: Int = 0

    private static let listMakers: Set<String> = ["listOf", "arrayOf", "setOf", "arrayListOf", "asList", "of"]
    private static let unchanging: Set<String> = ["toTypedArray", "toList", "toArray", "trim", "toString", "toSet"]

    func value(_ range: Range<Int>) -> Node {
        let place = code.place(range.lowerBound)
        guard !range.isEmpty, depth < 12, tree.spend(range.count) else { return Node(.opaque, at: place) }
        var inner = self
        inner.depth += 1
        let terms = code.split(code.split(range, at: "as")[0], at: "+").map(inner.term)
        guard terms.count != 1 else { return terms[0] }
        if !terms.isEmpty, terms.allSatisfy({ $0.text != nil }),
            tree.spend(terms.reduce(0) { $0 + ($1.text?.utf8.count ?? 0) })
        {
            return Node(.text(terms.compactMap(\.text).joined()), at: terms[terms.count - 1].place)
        }
        let isList =
            !terms.isEmpty && terms.allSatisfy { $0.list != nil }
            && tree.spend(terms.reduce(0) { $0 + ($1.list?.count ?? 0) })
        return Node(isList ? .list(terms.flatMap { $0.list ?? [] }) : .opaque, at: place)
    }

    /// The strings of a value that is a string or a list of them; nil if any part is unknown.
    static func strings(_ node: Node) -> [Node]? {
        if node.text != nil { return [node] }
        guard let parts = node.list?.map(strings), !parts.contains(where: { $0 == nil }) else { return nil }
        return parts.flatMap { $0 ?? [] }
    }

    private func term(_ whole: Range<Int>) -> Node {
        let range = whole.drop { code[$0].is("*", ".", "new", "const") }
        let unknown = Node(.opaque, at: code.place(whole.lowerBound))
        guard var (node, next) = range.isEmpty ? nil : primary(at: range.lowerBound, before: range.upperBound) else {
            return unknown
        }
        while next < range.upperBound {
            if code[next].is("!") {
                next += 1
                continue
            }
            guard code[next].is(".") else { return unknown }
            let name = code[next + 1].text
            let argument = code[next + 3]
            if name == "split", argument.kind == .string, !argument.text.isEmpty, let text = node.text {
                node = Node(
                    .list(text.split(separator: argument.text).map { Node(.text($0.trimmed), at: node.place) }),
                    at: node.place)
            } else if name == "host" || name == "getHost", let host = node.text?.firstMatch(of: /:\/\/([^\/:?]+)/)?.1 {
                node = Node(.text(String(host)), at: node.place)
            } else if !Evaluator.unchanging.contains(name) {
                return unknown
            }
            next = code[next + 2].is("(") ? code.inside(next + 2).upperBound + 1 : next + 2
        }
        return node
    }

    private func primary(at start: Int, before end: Int) -> (Node, next: Int)? {
        let token = code[start]
        let place = code.place(start)
        if token.kind == .string { return (interpolated(token.text, at: place), start + 1) }
        if token.is("(") { return (value(code.inside(start)), code.inside(start).upperBound + 1) }
        if token.is("[", "{") { return (collection(code.inside(start), at: place), code.inside(start).upperBound + 1) }
        guard token.kind == .word else { return nil }
        if token.is("true", "YES", "false", "NO") {
            return (Node(.boolean(token.is("true", "YES")), at: place), start + 1)
        }
        if code[start + 1].is("["), code[start + 2].is("]"), code[start + 3].is("{") {
            return primary(at: start + 3, before: end)
        }
        var last = start
        while last + 2 < end, code[last + 1].is("."), code[last + 2].kind == .word,
            !Evaluator.unchanging.contains(code[last + 2].text), !code[last + 2].is("split", "host")
        { last += 2 }
        let name = code[last].text
        guard code[last + 1].is("("), last + 1 < end else {
            return (lookUp(name, qualifier: last > start ? code[last - 2].text : nil, at: place), last + 1)
        }
        let arguments = code.split(code.inside(last + 1), at: ",")
        return (call(name, arguments: arguments, at: place), code.inside(last + 1).upperBound + 1)
    }

    private func call(_ name: String, arguments: [Range<Int>], at place: Place) -> Node {
        if Evaluator.listMakers.contains(name) { return Node(.list(arguments.map(value)), at: place) }
        if name == "mapOf" { return collection(arguments, separator: "to", at: place) }
        if ["URI", "URL", "getString", "getStringArray"].contains(name), arguments.count == 1 {
            return value(arguments[0])
        }
        // A helper in this file whose whole body is one `return`.
        let heads = code.uses[name, default: []].filter { code[$0 - 1].is("func", "function") }
        guard heads.count == 1,
            let body = (code.inside(heads[0] + 1).upperBound..<code.tokens.count).first(where: { code[$0].is("{") })
        else { return Node(.opaque, at: place) }
        var inner = self
        for (parameter, argument) in zip(code.split(code.inside(heads[0] + 1), at: ","), arguments) {
            inner.bound[code[(code.split(parameter, at: ":").first?.upperBound ?? 0) - 1].text] = value(
                code.split(argument, at: ":").last ?? argument)
        }
        return inner.value(code.inside(body).drop { code[$0].is("return") })
    }

    private func collection(_ range: Range<Int>, at place: Place) -> Node {
        let items = code.split(range, at: ",")
        guard items.contains(where: { code.split($0, at: ":").count > 1 && code.split($0, at: "?").count == 1 }) else {
            return Node(.list(items.map(value)), at: place)
        }
        return collection(items, separator: ":", at: place)
    }

    private func collection(_ items: [Range<Int>], separator: String, at place: Place) -> Node {
        let isScript = [".js", ".ts", ".jsx", ".tsx"].contains(where: code.file.hasSuffix)
        let entries = items.map { item -> Node.Entry in
            let key = code.split(item, at: separator).first ?? item
            let isBare =
                key.count == 1 && code[key.lowerBound].kind == .word
                && (isScript || code[key.lowerBound].text.hasPrefix("kTSK"))
            let name = isBare ? code[key.lowerBound].text : Evaluator.strings(value(key))?.first?.text
            let rest = min(key.upperBound + 1, item.upperBound)..<item.upperBound
            return Node.Entry(
                key: name ?? "$(\(code.text(key)))", place: code.place(key.lowerBound),
                value: value(rest.isEmpty ? key : rest))
        }
        return Node(.map(entries), at: place)
    }

    private func interpolated(_ text: String, at place: Place) -> Node {
        guard text.contains("$") || text.contains("\\(") else { return Node(.text(text), at: place) }
        var result = text
        for match in text.matches(of: /\$\{([^}]*)\}|\$(\w+)|\\\(([^)]*)\)/).reversed() {
            let path = (match.1 ?? match.2 ?? match.3 ?? "").split(separator: ".").map(String.init)
            guard let name = path.last, let part = lookUp(name, qualifier: path.dropLast().last, at: place).text,
                tree.spend(part.utf8.count)
            else { return Node(.opaque, at: place) }
            result.replaceSubrange(match.range, with: part)
        }
        return Node(.text(result), at: place)
    }

    private func lookUp(_ name: String, qualifier: String?, at place: Place) -> Node {
        if qualifier == nil, let known = bound[name] { return known }
        if qualifier == "BuildConfig" { return tree.buildField(name) ?? Node(.opaque, at: place) }
        if qualifier == "string" || qualifier == "array" { return tree.resource(name) ?? Node(.opaque, at: place) }
        let isOwn =
            qualifier.map { ["this", "self", "Self", "Companion"].contains($0) || code.declares(type: $0) } ?? true
        var homes = isOwn && code.constant(name) != nil ? [code] : []
        // Only what is spelt as a constant, or as a member of a type, is looked for in other files.
        if homes.isEmpty, qualifier?.first?.isUppercase ?? (name == name.uppercased()) {
            homes = tree.code(mentioning: name).filter { other in
                other.constant(name) != nil && qualifier.map { other.declares(type: $0) || $0 == "Companion" } ?? true
            }
        }
        guard homes.count == 1, let range = homes[0].constant(name) else { return Node(.opaque, at: place) }
        return Evaluator(code: homes[0], tree: tree, depth: depth + 1).value(range)
    }
}

import Documents
import Support

/// What the members of strings, lists and maps give.
extension Evaluator {
    private static let unchanging: Set<String> = [
        "toTypedArray", "toList", "toArray", "toString", "toSet", "entries", "entrySet", "toHttpUrl", "toHttpUrlOrNull",
        "toUri", "c_str", "stream",
    ]
    private static let others: Set<String> = [
        "split", "substring", "trim", "host", "getHost", "key", "getKey", "value", "getValue", "first", "second",
        "keys", "keySet",
        "values", "get", "map", "format",
    ]

    static func isMember(_ name: String) -> Bool { unchanging.contains(name) || others.contains(name) }

    /// Applies the member or the subscript at `position`. Nil if that is not known.
    func member(of node: Node, at position: Int) -> (Node, next: Int)? {
        if code[position].is("!") || (code[position].is("?") && code[position + 1].is(".")) {
            return (node, position + 1)
        }
        if code[position].is("[") {
            return element(of: node, at: code.inside(position)).map { ($0, code.after(position)) }
        }
        guard code[position].is(".") else { return nil }
        let open = code[position + 2].is("(", "{") ? position + 2 : nil
        let result = member(code[position + 1].text, of: node, open: open)
        return result.map { ($0, open.map(code.after) ?? position + 2) }
    }

    /// `form` with each `%s` filled in.
    func formatted(_ form: Node, _ values: [Node]) -> Node {
        guard let pieces = form.text?.split(separator: "%s", omittingEmptySubsequences: false),
            pieces.count == values.count + 1,
            values.allSatisfy({ $0.text != nil })
        else { return Node(.opaque, at: form.place) }
        return Node(
            .text(zip(pieces, values.compactMap(\.text) + [""]).map { $0 + $1 }.joined()),
            at: values.last?.place ?? form.place)
    }

    private func member(_ name: String, of node: Node, open: Int?) -> Node? {
        let arguments = open.map(code.arguments(at:)) ?? []
        func made(_ value: Node.Value?) -> Node? { value.map { Node($0, at: node.place) } }
        switch name {
        case "split":
            guard let separator = arguments.first.flatMap({ value($0).text }), !separator.isEmpty else { return nil }
            return made(node.text.map { .list($0.split(separator: separator).compactMap { made(.text($0.trimmed)) }) })
        case "substring":
            guard arguments.count == 1, let start = Int(code.text(arguments[0])), start >= 0 else { return nil }
            return made(node.text.map { .text(String($0.dropFirst(start))) })
        case "trim": return made(node.text.map { .text($0.trimmed) })
        case "host", "getHost":
            return node["host"]
                ?? made(node.text?.firstMatch(of: compiledOnce(/:\/\/([^\/:?]+)/)).map { .text(String($0.1)) })
        case "format": return formatted(node, arguments.map(value))
        case "get" where arguments.count == 1, "getValue" where arguments.count == 1:
            return element(of: node, at: arguments[0])
        case "key", "getKey", "first": return node.list?.first
        case "value", "getValue", "second": return node.list?.count == 2 ? node.list?.last : nil
        case "keys", "keySet": return made(node.entries.map { .list($0.map { Node(.text($0.key), at: $0.place) }) })
        case "values": return made(node.entries.map { .list($0.map(\.value)) })
        case "map":
            return open.flatMap { open in made(node.list.map { .list($0.map { mapped($0, byLambdaAt: open) }) }) }
        default: return Evaluator.unchanging.contains(name) ? node : node[name]
        }
    }

    private func mapped(_ item: Node, byLambdaAt open: Int) -> Node {
        var inner = deeper
        for name in code.lambdaParameters(at: open).prefix(1) + ["0"] { inner.bound[name] = item }
        let body = code.inside(open)
        let arrow = body.first { code[$0].is("->", "=>") && code.parent[$0] == open }
        return inner.value((arrow ?? open) + 1..<body.upperBound)
    }

    private func element(of node: Node, at key: Range<Int>) -> Node? {
        if let position = Int(code.text(key)) {
            return node.list.flatMap { $0.indices.contains(position) ? $0[position] : nil }
        }
        return value(key).text.flatMap { node[$0] }
    }
}

import Support

/// Reads property lists. Foundation's reader is not used: crafted files crash it or make it run without end.
package enum PropertyList {
    package static func isBinary(_ file: InputFile) -> Bool { file.bytes.starts(with: "bplist".utf8) }

    package static func binary(_ file: InputFile) throws(InputError) -> Node {
        var reader = try BinaryPropertyList(file)
        return try reader.root()
    }

    /// Takes the `<plist>` element.
    package static func xml(_ root: Element) throws(InputError) -> Node {
        guard root.children.count == 1 else { throw InputError(root.place, "<plist> must hold exactly one value") }
        return try node(root.children[0])
    }

    private static func node(_ element: Element) throws(InputError) -> Node {
        let text = element.texts.joined()
        let value: Node.Value
        switch element.name {
        case "string": value = .text(text)
        case "true", "false": value = .boolean(element.name == "true")
        case "integer", "real": value = Double(text.trimmed).map(Node.Value.number) ?? .opaque
        case "date", "data": value = .opaque
        case "array": value = .list(try element.children.map(node))
        case "dict": value = .map(try entries(element.children))
        default: throw InputError(element.place, "<\(element.name)> is not a property list value")
        }
        return Node(value: value, place: element.place)
    }

    /// As on Apple's systems, the last of two equal keys wins.
    private static func entries(_ elements: [Element]) throws(InputError) -> [Node.Entry] {
        var entries: [Node.Entry] = []
        for index in stride(from: 0, to: elements.count, by: 2) {
            let key = elements[index]
            guard key.name == "key" else { throw InputError(key.place, "a <key> must come before <\(key.name)>") }
            guard index + 1 < elements.count, elements[index + 1].name != "key" else {
                throw InputError(key.place, "the key \(key.texts.joined().quoted) has no value")
            }
            entries.append(Node.Entry(key: key.texts.joined(), place: key.place, value: try node(elements[index + 1])))
        }
        return entries.grouped(by: \.key).compactMap(\.last)
    }
}

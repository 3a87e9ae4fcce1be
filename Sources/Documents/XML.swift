import CXML
import Support

/// An XML element, with the place where it is written.
package struct Element: Sendable {
    package let name: String
    package let place: Place
    /// One that has a namespace is named with its prefix, as in `android:name`.
    package var attributes: [String: String]
    package var children: [Element]
    /// Its runs of text. A comment or a child element ends a run.
    package var texts: [String]

    package func children(named name: String) -> [Element] { children.filter { $0.name == name } }
}

extension Element {
    package init(name: String, place: Place) {
        self.init(name: name, place: place, attributes: [:], children: [], texts: [])
    }
}

/// Reads XML with libxml2. It never loads or expands an entity that the file declares.
package enum XML {
    private static let initialised: Void = xmlInitParser()

    package static func root(of file: InputFile) throws(InputError) -> Element {
        initialised
        let whole = file.parserInput
        // An XML declaration must come first, but editors and templates leave blank lines above it.
        let blank = whole.prefix { " \t\r\n".utf8.contains($0) }
        let reader = Reader(file: file.name, lineOffset: blank.count { $0 == UInt8(ascii: "\n") })
        let bytes = whole.dropFirst(blank.count).map(CChar.init(bitPattern:))
        guard let context = xmlNewParserCtxt() else { throw InputError(file: file.name, "out of memory") }
        defer { xmlFreeParserCtxt(context) }
        let options = [
            XML_PARSE_NONET, XML_PARSE_NOERROR, XML_PARSE_NOWARNING, XML_PARSE_NOCDATA, XML_PARSE_BIG_LINES,
            XML_PARSE_IGNORE_ENC,
        ]
        let flags = options.reduce(Int32(0)) { $0 | Int32($1.rawValue) }
        let document = xmlCtxtReadMemory(context, bytes, Int32(bytes.count), nil, nil, flags)
        defer { xmlFreeDoc(document) }
        guard let root = xmlDocGetRootElement(document) else {
            let error = context.pointee.lastError
            let cause = error.message.map { String(cString: $0).lines[0] } ?? "it has no element"
            throw InputError(
                reader.place(line: max(1, Int(error.line))),
                cause.hasPrefix("Excessive depth") ? tooDeep : "is not well-formed XML: \(cause)")
        }
        return try reader.element(root, depth: 1)
    }
}

private struct Reader {
    let file: String
    let lineOffset: Int

    func place(line: Int) -> Place { Place(file, line: line + lineOffset) }

    func element(_ node: xmlNodePtr, depth: Int) throws(InputError) -> Element {
        let place = place(line: xmlGetLineNo(node))
        guard depth <= Limits.nesting else { throw InputError(place, tooDeep) }
        var attributes: [String: String] = [:]
        var attribute = node.pointee.properties
        while let current = attribute?.pointee {
            let prefix = current.ns.map { ($0.pointee.prefix.map { String(cString: $0) } ?? "") + ":" } ?? ""
            attributes[prefix + String(cString: current.name)] = try content(
                from: current.children, at: place, depth: depth
            ).texts.joined()
            attribute = current.next
        }
        let (children, texts) = try content(from: node.pointee.children, at: place, depth: depth)
        return Element(
            name: String(cString: node.pointee.name), place: place, attributes: attributes, children: children,
            texts: texts)
    }

    private func content(from first: xmlNodePtr?, at place: Place, depth: Int) throws(InputError) -> (
        children: [Element], texts: [String]
    ) {
        var children: [Element] = []
        var texts: [String] = []
        var next = first
        while let node = next {
            switch node.pointee.type {
            case XML_ELEMENT_NODE: children.append(try element(node, depth: depth + 1))
            case XML_TEXT_NODE: texts.append(node.pointee.content.map { String(cString: $0) } ?? "")
            case XML_ENTITY_REF_NODE:
                throw InputError(
                    place, "uses the entity &\(String(cString: node.pointee.name));, and those are never expanded")
            default: break
            }
            next = node.pointee.next
        }
        return (children, texts)
    }
}

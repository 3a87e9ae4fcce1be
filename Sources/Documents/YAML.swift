import CYAML
import Support

/// Reads YAML with libyaml.
package enum YAML {
    /// Every document in the file that is not empty.
    package static func documents(in file: InputFile) throws(InputError) -> [Node] {
        let bytes = file.parserInput
        var parser = yaml_parser_t()
        guard yaml_parser_initialize(&parser) == 1 else { throw InputError(file: file.name, "out of memory") }
        defer { yaml_parser_delete(&parser) }
        // The parser keeps a pointer to itself and to the input, so both are held in place while it runs.
        let result: Result<[Node], InputError> = withUnsafeMutablePointer(to: &parser) { parser in
            (bytes + [0]).withUnsafeBufferPointer { input in
                yaml_parser_set_input_string(parser, input.baseAddress, bytes.count)
                var reader = Reader(parser: parser, file: file.name)
                return Result { () throws(InputError) in try reader.documents() }
            }
        }
        return try result.get()
    }

    /// The one document of a file that a person writes. Written as JSON it is read by libyaml too, which keeps its
    /// lines and leaves the version 4.10 as it is. Only JSON that libyaml refuses, such as a surrogate pair, goes to
    /// the JSON decoder.
    package static func document(in file: InputFile) throws(InputError) -> Node {
        let all: [Node]
        do { all = try documents(in: file) } catch {
            guard error.kind == .damaged, let json = try? JSONDocument.root(of: file) else {
                throw error
            }
            return json
        }
        guard let first = all.first else { throw InputError(file: file.name, "holds nothing but comments and space") }
        guard all.count == 1 else { throw all[1].error("a second YAML document starts here; only one is read") }
        return first
    }
}

private struct Reader {
    struct Event {
        let type: yaml_event_type_t
        let place: Place
        var anchor: String?
        var text: String = ""
        var isPlain: Bool = false
    }

    let parser: UnsafeMutablePointer<yaml_parser_t>
    let file: String
    var anchors: [String: (node: Node, values: Int, depth: Int)] = [:]
    var values: Int = 0
    var deepest: Int = 0

    mutating func documents() throws(InputError) -> [Node] {
        var documents: [Node] = []
        while case let event = try next(), event.type != YAML_STREAM_END_EVENT {
            guard event.type == YAML_DOCUMENT_START_EVENT else { continue }
            let root = try node(from: try next(), depth: 1)
            if !root.isNull { documents.append(root) }
        }
        return documents
    }

    private mutating func node(from event: Event, depth: Int) throws(InputError) -> Node {
        if event.type == YAML_ALIAS_EVENT {
            guard let target = anchors[event.text] else { throw InputError(event.place, "an alias has no anchor") }
            try count(target.values, depth: depth + target.depth, at: event.place)
            return target.node
        }
        let valuesBefore = values
        let deepestBefore = deepest
        deepest = 0
        try count(1, depth: depth, at: event.place)
        var value = Node.Value.text(event.text)
        if event.type == YAML_SEQUENCE_START_EVENT {
            var items: [Node] = []
            while case let item = try next(), item.type != YAML_SEQUENCE_END_EVENT {
                items.append(try node(from: item, depth: depth + 1))
            }
            value = .list(items)
        } else if event.type == YAML_MAPPING_START_EVENT {
            value = .map(try entries(depth: depth + 1))
        } else if event.isPlain, ["", "~", "null", "Null", "NULL"].contains(event.text) {
            value = .null
        }
        let node = Node(value: value, place: event.place)
        if let anchor = event.anchor { anchors[anchor] = (node, values - valuesBefore, deepest - depth) }
        deepest = max(deepest, deepestBefore)
        return node
    }

    private mutating func entries(depth: Int) throws(InputError) -> [Node.Entry] {
        var entries: [Node.Entry] = []
        var merged: [Node.Entry] = []
        var seen: Set<String> = []
        while case let key = try next(), key.type != YAML_MAPPING_END_EVENT {
            guard key.type == YAML_SCALAR_EVENT else { throw InputError(key.place, "a key must be plain text") }
            let value = try node(from: try next(), depth: depth)
            if key.text == "<<", key.isPlain {
                merged += (value.list ?? [value]).flatMap { $0.entries ?? [] }
            } else if seen.insert(key.text).inserted {
                entries.append(Node.Entry(key: key.text, place: key.place, value: value))
            } else {
                throw InputError(
                    key.place, "\(key.text.isPlainWord ? "the key \(key.text.quoted)" : "a key") is given twice")
            }
        }
        return entries + merged.filter { seen.insert($0.key).inserted }
    }

    private mutating func count(_ added: Int, depth: Int, at place: Place) throws(InputError) {
        values += added
        deepest = max(deepest, depth)
        guard depth <= Limits.nesting else { throw InputError(place, tooDeep) }
        guard values <= Limits.documentValues else { throw InputError(place, tooMany) }
    }

    private func next() throws(InputError) -> Event {
        var raw = yaml_event_t()
        guard yaml_parser_parse(parser, &raw) == 1 else {
            let cause = "is not valid YAML: \(parser.pointee.problem.map { String(cString: $0) } ?? "unreadable")"
            if parser.pointee.error == YAML_READER_ERROR {
                throw InputError(file: file, byte: parser.pointee.problem_offset, kind: .damaged, cause)
            }
            throw InputError(Place(file, line: parser.pointee.problem_mark.line + 1), kind: .damaged, cause)
        }
        defer { yaml_event_delete(&raw) }
        var event = Event(type: raw.type, place: Place(file, line: raw.start_mark.line + 1))
        switch raw.type {
        case YAML_SCALAR_EVENT:
            let scalar = raw.data.scalar
            event.anchor = scalar.anchor.map { String(cString: $0) }
            event.text = String(decoding: UnsafeBufferPointer(start: scalar.value, count: scalar.length), as: UTF8.self)
            event.isPlain = scalar.style == YAML_PLAIN_SCALAR_STYLE
        case YAML_ALIAS_EVENT: event.text = String(cString: raw.data.alias.anchor)
        case YAML_SEQUENCE_START_EVENT: event.anchor = raw.data.sequence_start.anchor.map { String(cString: $0) }
        case YAML_MAPPING_START_EVENT: event.anchor = raw.data.mapping_start.anchor.map { String(cString: $0) }
        default: break
        }
        return event
    }
}

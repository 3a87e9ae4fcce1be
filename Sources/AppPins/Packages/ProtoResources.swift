import Documents
import PinCore

/// A protobuf message, split into its fields. Zero values are left out of the format, so an absent number is 0.
private struct Message {
    private let file: String
    private var numbers: [Int: Int] = [:]
    private var parts: [Int: [ArraySlice<UInt8>]] = [:]

    init(_ bytes: ArraySlice<UInt8>, file: String) throws(InputError) {
        self.file = file
        var rest = bytes
        func damaged() -> InputError {
            InputError(file: file, byte: rest.startIndex, "is a truncated or damaged protobuf resource")
        }
        func varint() throws(InputError) -> Int {
            var value = 0
            for shift in stride(from: 0, to: 70, by: 7) {
                guard let byte = rest.popFirst() else { break }
                value |= Int(byte & 0x7f) << shift
                if byte < 0x80 { return value }
            }
            throw damaged()
        }
        while !rest.isEmpty {
            let key = try varint()
            guard key & 7 != 0 else {
                numbers[key >> 3] = try varint()
                continue
            }
            let length = key & 7 == 2 ? try varint() : [1: 8, 5: 4][key & 7] ?? -1
            guard (0...rest.count).contains(length) else { throw damaged() }
            if key & 7 == 2 { parts[key >> 3, default: []].append(rest.prefix(length)) }
            rest = rest.dropFirst(length)
        }
    }

    func number(_ field: Int) -> Int? { numbers[field] }
    func text(_ field: Int) -> String? { parts[field]?.last.map { String(decoding: $0, as: UTF8.self) } }
    func one(_ field: Int) throws(InputError) -> Message? { try all(field).last }
    func all(_ field: Int) throws(InputError) -> [Message] {
        try parts[field, default: []].map { bytes throws(InputError) in try Message(bytes, file: file) }
    }

    /// The messages in `field` whose wrapped id is `id`.
    func all(_ field: Int, id: Int) throws(InputError) -> [Message] {
        try all(field).filter { ((try? $0.one(1))?.number(1) ?? 0) == id }
    }

    /// An `Item` as source XML would spell it. A reference is `@` and its id.
    func item() throws(InputError) -> String? {
        if let reference = try one(1) { return "@\(reference.number(2) ?? 0)" }
        guard let primitive = try one(7) else { return (try all(2) + all(3) + all(5)).first?.text(1) }
        return primitive.number(8).map { String($0 != 0) }
            ?? (primitive.number(6) ?? primitive.number(7)).map(String.init)
    }
}

/// An app bundle's compiled XML and resource table.
struct ProtoResources: CompiledResources {
    private let table: Message?

    init(table: InputFile?) throws(InputError) {
        self.table = try table.map { file throws(InputError) in try Message(file.bytes[...], file: file.name) }
    }

    func xml(_ file: InputFile) throws(InputError) -> Element {
        try element(try Message(file.bytes[...], file: file.name), file: file.name, depth: 1)
    }

    private func element(_ node: Message, file: String, depth: Int) throws(InputError) -> Element {
        guard let source = try node.one(1), depth <= Limits.nesting else {
            throw InputError(file: file, "holds no element, or nests them too deep")
        }
        var element = Element(name: source.text(3) ?? "", place: Place(file, line: try node.one(3)?.number(1)))
        for attribute in try source.all(4) {
            guard
                let name = manifestAttributes[attribute.number(5) ?? 0]
                    ?? (attribute.text(1) == nil ? attribute.text(2) : nil)
            else { continue }
            element.attributes[name] = try attribute.one(6)?.item() ?? attribute.text(3) ?? ""
        }
        for child in try source.all(5) {
            if try child.one(1) != nil {
                element.children.append(try self.element(child, file: file, depth: depth + 1))
            } else {
                element.texts.append(child.text(2) ?? "")
            }
        }
        return element
    }

    func values(of id: Int) throws(InputError) -> [String] {
        var messages = [table].compactMap(\.self)
        for (field, part) in [(2, id >> 24), (3, id >> 16 & 0xff), (3, id & 0xffff)] {
            messages = try messages.map { message throws(InputError) in try message.all(field, id: part) }.flatMap(
                \.self)
        }
        let variants = try messages.map { entry throws(InputError) in try entry.all(6) }.flatMap(\.self)
        return try variants.map { variant throws(InputError) in try variant.one(2)?.one(4)?.item() }.compactMap(\.self)
    }
}

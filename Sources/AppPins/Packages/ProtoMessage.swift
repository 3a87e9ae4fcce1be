import Support

/// A protobuf message, split into its fields. Zero values are left out of the format, so an absent number is 0.
struct ProtoMessage {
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
    func one(_ field: Int) throws(InputError) -> ProtoMessage? { try all(field).last }
    func all(_ field: Int) throws(InputError) -> [ProtoMessage] {
        try parts[field, default: []].map { bytes throws(InputError) in try ProtoMessage(bytes, file: file) }
    }

    /// The messages in `field` whose wrapped id is `id`.
    func all(_ field: Int, id: Int) throws(InputError) -> [ProtoMessage] {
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

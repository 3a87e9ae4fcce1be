import Support

/// A piece of Android's compiled resources: little-endian, with its type and sizes first. Every read is checked.
struct Chunk {
    /// The values of `type`, from Android's `ResourceTypes.h`.
    enum Kind {
        static let stringPool: Int = 0x001
        static let xml: Int = 0x003
        static let startElement: Int = 0x102
        static let endElement: Int = 0x103
        static let text: Int = 0x104
        static let attributeIDs: Int = 0x180
        static let tablePackage: Int = 0x200
        static let tableType: Int = 0x201
    }

    private enum ValueKind {
        static let reference: Int = 0x01
        static let string: Int = 0x03
        static let boolean: Int = 0x12
    }

    private let file: InputFile
    private let range: Range<Int>
    let type: Int
    let headerSize: Int

    init(_ file: InputFile) throws(InputError) { try self.init(file, within: file.bytes.indices) }

    private init(_ file: InputFile, within bounds: Range<Int>) throws(InputError) {
        let outer = Chunk(file: file, range: bounds, type: 0, headerSize: 0)
        let header = try outer.number(at: 2, size: 2)
        let size = try outer.number(at: 4)
        guard header >= 8, header <= size, size <= bounds.count else { throw outer.damaged(at: 0) }
        self.init(
            file: file, range: bounds.lowerBound..<bounds.lowerBound + size, type: try outer.number(at: 0, size: 2),
            headerSize: header)
    }

    private init(file: InputFile, range: Range<Int>, type: Int, headerSize: Int) {
        self.file = file
        self.range = range
        self.type = type
        self.headerSize = headerSize
    }

    func bytes(at offset: Int, count: Int) throws(InputError) -> ArraySlice<UInt8> {
        guard offset + count <= range.count else { throw damaged(at: min(offset, range.count)) }
        return file.bytes[range.lowerBound + offset..<range.lowerBound + offset + count]
    }

    func number(at offset: Int, size: Int = 4) throws(InputError) -> Int {
        try bytes(at: offset, count: size).reversed().reduce(0) { $0 << 8 | Int($1) }
    }

    func children() throws(InputError) -> [Chunk] {
        var chunks: [Chunk] = []
        while case let start = chunks.last?.range.upperBound ?? range.lowerBound + headerSize, start < range.upperBound
        {
            chunks.append(try Chunk(file, within: start..<range.upperBound))
        }
        return chunks
    }

    /// One string of a pool. A length has one unit, or two if its top bit is set.
    func string(_ index: Int) throws(InputError) -> String {
        guard type == Kind.stringPool, index < (try number(at: 8)) else { throw damaged(at: 8) }
        var offset = try number(at: 20) + number(at: headerSize + 4 * index)
        func length(unit: Int) throws(InputError) -> Int {
            let first = try number(at: offset, size: unit)
            let top = 1 << (8 * unit - 1)
            offset += first < top ? unit : 2 * unit
            return first < top ? first : (first - top) << (8 * unit) | (try number(at: offset - unit, size: unit))
        }
        let isUTF8 = try number(at: 16) & 0x100 != 0
        if isUTF8 { _ = try length(unit: 1) }
        let count = try length(unit: isUTF8 ? 1 : 2)
        guard count < 1 << 15 else { throw damaged(at: offset) }
        let raw = try bytes(at: offset, count: isUTF8 ? count : 2 * count)
        if isUTF8 { return String(decoding: raw, as: UTF8.self) }
        return String(
            decoding: stride(from: raw.startIndex, to: raw.endIndex, by: 2).map {
                UInt16(raw[$0]) | UInt16(raw[$0 + 1]) << 8
            }, as: UTF16.self)
    }

    /// A typed value as source XML would spell it. A reference is `@` and its id.
    func value(type: Int, data: Int) throws(InputError) -> String {
        switch type {
        case ValueKind.string: return try string(data)
        case ValueKind.reference: return "@\(data)"
        case ValueKind.boolean: return String(data != 0)
        default: return String(data)
        }
    }

    func damaged(at offset: Int) -> InputError {
        InputError(file: file.name, byte: range.lowerBound + offset, "is a truncated or damaged compiled resource")
    }
}

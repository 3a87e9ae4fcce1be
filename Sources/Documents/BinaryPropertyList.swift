import Support

/// The `bplist00` format: objects, a table of their offsets, and a 32-byte trailer.
/// Every count and offset is checked against the file, and depth and work are bounded.
struct BinaryPropertyList {
    private let file: InputFile
    private var offsetSize: Int = 0
    private var referenceSize: Int = 0
    private var objectCount: Int = 0
    private var top: Int = 0
    private var table: Int = 0
    private var values: Int = 0
    /// Strings are shared freely, so each is decoded once.
    private var strings: [Int: String] = [:]

    init(_ file: InputFile) throws(InputError) {
        self.file = file
        let trailer = file.bytes.count - 32
        guard trailer > 8, file.bytes.starts(with: "bplist0".utf8) else { throw damaged(at: 0, "it has no trailer") }
        offsetSize = Int(file.bytes[trailer + 6])
        referenceSize = Int(file.bytes[trailer + 7])
        objectCount = try integer(at: trailer + 8, size: 8)
        top = try integer(at: trailer + 16, size: 8)
        table = try integer(at: trailer + 24, size: 8)
        guard (1...8).contains(offsetSize), (1...8).contains(referenceSize), (8...trailer).contains(table),
            objectCount <= (trailer - table) / offsetSize
        else { throw damaged(at: trailer, "its trailer does not fit the file") }
    }

    mutating func root() throws(InputError) -> Node { try object(top, from: file.bytes.count - 16, depth: 1) }

    private mutating func object(_ number: Int, from origin: Int, depth: Int) throws(InputError) -> Node {
        values += 1
        guard depth <= Limits.nesting else { throw InputError(file: file.name, byte: origin, tooDeep) }
        guard values <= min(Limits.documentValues, file.bytes.count * 64) else {
            throw InputError(file: file.name, byte: origin, "repeats its own objects past all bounds")
        }
        guard number < objectCount else { throw damaged(at: origin, "a reference leads to no object") }
        let offset = try integer(at: table + number * offsetSize, size: offsetSize)
        return Node(value: try value(at: offset, depth: depth), place: Place(file.name))
    }

    private mutating func value(at offset: Int, depth: Int) throws(InputError) -> Node.Value {
        let marker = try integer(at: offset, size: 1)
        switch marker >> 4 {
        case 0: return marker == 8 || marker == 9 ? .boolean(marker == 9) : .null
        case 1: return .number(try bytes(at: offset + 1, count: 1 << (marker & 7)).reduce(0) { $0 * 256 + Double($1) })
        case 2, 3, 4, 8: return .opaque
        case 5, 6: return .text(try string(at: offset, isWide: marker >> 4 == 6))
        case 10:
            return .list(try members(at: offset, perItem: 1, depth: depth))
        case 13:
            let all = try members(at: offset, perItem: 2, depth: depth)
            var entries: [Node.Entry] = []
            for (key, value) in zip(all, all[(all.count / 2)...]) {
                guard let name = key.text else { throw damaged(at: offset, "a key is not a string") }
                entries.append(Node.Entry(key: name, place: key.place, value: value))
            }
            return .map(entries)
        default: throw damaged(at: offset, "an object is of no known type")
        }
    }

    private mutating func members(at offset: Int, perItem: Int, depth: Int) throws(InputError) -> [Node] {
        let (count, start) = try length(at: offset)
        _ = try bytes(at: start, count: count * perItem * referenceSize)
        var members: [Node] = []
        for index in 0..<count * perItem {
            let position = start + index * referenceSize
            members.append(try object(try integer(at: position, size: referenceSize), from: position, depth: depth + 1))
        }
        return members
    }

    private mutating func string(at offset: Int, isWide: Bool) throws(InputError) -> String {
        if let known = strings[offset] { return known }
        let (count, start) = try length(at: offset)
        let raw = try bytes(at: start, count: isWide ? count * 2 : count)
        // Strings that overlap could otherwise cost far more than the file's size.
        values += raw.count / 16
        let units = stride(from: raw.startIndex, to: raw.endIndex, by: 2).lazy.map {
            UInt16(raw[$0]) << 8 | UInt16(raw[$0 + 1])
        }
        let text = isWide ? String(decoding: Array(units), as: UTF16.self) : String(decoding: raw, as: UTF8.self)
        strings[offset] = text
        return text
    }

    /// A count is in the marker's low bits or, from 15, in an integer object that follows.
    private func length(at offset: Int) throws(InputError) -> (count: Int, start: Int) {
        let low = try integer(at: offset, size: 1) & 15
        guard low == 15 else { return (low, offset + 1) }
        let size = 1 << (try integer(at: offset + 1, size: 1) & 3)
        return (try integer(at: offset + 2, size: size), offset + 2 + size)
    }

    /// No count, offset or reference in a sound file is larger than the file, or than one byte can hold.
    private func integer(at offset: Int, size: Int) throws(InputError) -> Int {
        let value = try bytes(at: offset, count: size).reduce(UInt64(0)) { $0 << 8 | UInt64($1) }
        guard value <= max(255, file.bytes.count) else { throw damaged(at: offset, "a number points past the end") }
        return Int(value)
    }

    private func bytes(at offset: Int, count: Int) throws(InputError) -> ArraySlice<UInt8> {
        guard offset + count <= file.bytes.count else { throw damaged(at: offset, "an object runs past the end") }
        return file.bytes[offset..<offset + count]
    }

    private func damaged(at offset: Int, _ cause: String) -> InputError {
        InputError(file: file.name, byte: offset, "is a truncated or damaged binary property list: \(cause)")
    }
}

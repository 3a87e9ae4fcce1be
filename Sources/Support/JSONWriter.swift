import FoundationEssentials

/// Writes the same text as `JSONEncoder` with sorted keys. That is several times slower, so it gets only the strings
/// that need escapes.
struct JSONWriter {
    private(set) var bytes: [UInt8] = []

    /// With no `depth`, it is compact.
    mutating func write(_ value: JSON, depth: Int?) {
        let inner = depth.map { $0 + 1 }
        switch value {
        case .null: append("null")
        case .boolean(let value): append(value ? "true" : "false")
        case .number(let value) where !value.isFinite: append("null")
        case .number(let value):
            append((abs(value) < 1e15 ? Int(exactly: value).map { String($0) } : nil) ?? String(value))
        case .string(let text): quote(text)
        case .written(let text): append(text)
        case .array(let items):
            append("[")
            for index in items.indices {
                startItem(index, depth: inner)
                write(items[index], depth: inner)
            }
            close("]", isEmpty: items.isEmpty, depth: depth)
        case .object(let members):
            append("{")
            for (index, member) in members.sorted(by: { $0.key < $1.key }).enumerated() {
                startItem(index, depth: inner)
                quote(member.key)
                append(depth == nil ? ":" : " : ")
                write(member.value, depth: inner)
            }
            close("}", isEmpty: members.isEmpty, depth: depth)
        }
    }

    private mutating func startItem(_ index: Int, depth: Int?) {
        if index > 0 { bytes.append(UInt8(ascii: ",")) }
        guard let depth else { return }
        bytes.append(UInt8(ascii: "\n"))
        for _ in 0..<2 * depth { bytes.append(UInt8(ascii: " ")) }
    }

    private mutating func close(_ bracket: String, isEmpty: Bool, depth: Int?) {
        if isEmpty, depth != nil { append("\n") }
        startItem(0, depth: depth)
        append(bracket)
    }

    private mutating func quote(_ given: String) {
        var text = given
        let (mark, backslash) = (UInt8(ascii: "\""), UInt8(ascii: "\\"))
        guard text.withUTF8({ $0.allSatisfy { $0 >= 32 && $0 != mark && $0 != backslash } }) else {
            let encoder = JSONEncoder()
            encoder.outputFormatting = .withoutEscapingSlashes
            return bytes += (try? encoder.encode(text)) ?? Data()
        }
        bytes.append(mark)
        append(text)
        bytes.append(mark)
    }

    private mutating func append(_ given: String) {
        var text = given
        text.withUTF8 { bytes.append(contentsOf: $0) }
    }
}

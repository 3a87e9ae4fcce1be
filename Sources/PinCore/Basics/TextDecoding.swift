extension [UInt8] {
    /// The bytes as UTF-8 with no byte order mark, if they are text in UTF-8, UTF-16 or UTF-32.
    package var asUTF8: [UInt8]? {
        let head = Array(prefix(4))
        if head == [0xFF, 0xFE, 0, 0] || head == [0, 0, 0xFE, 0xFF] {
            return transcoded(from: UTF32.self, bigEndian: head[0] == 0)
        }
        if starts(with: [0xFE, 0xFF]) || (count >= 4 && head[0] == 0 && head[1] != 0 && head[2] == 0) {
            return transcoded(from: UTF16.self, bigEndian: true)
        }
        if starts(with: [0xFF, 0xFE]) || (count >= 4 && head[0] != 0 && head[1] == 0 && head[3] == 0) {
            return transcoded(from: UTF16.self, bigEndian: false)
        }
        let body = starts(with: [0xEF, 0xBB, 0xBF]) ? Array(dropFirst(3)) : self
        return body.contains(0) || String(validating: body, as: UTF8.self) == nil ? nil : body
    }

    /// The bytes as text. What is not Unicode, and holds no zero byte, is read as Latin-1.
    package var asText: String? {
        if let utf8 = asUTF8 { return String(decoding: utf8, as: UTF8.self) }
        return contains(0) ? nil : String(String.UnicodeScalarView(map(Unicode.Scalar.init)))
    }

    private func transcoded<Encoding: Unicode.Encoding>(from encoding: Encoding.Type, bigEndian: Bool) -> [UInt8]? {
        let width = Encoding.CodeUnit.bitWidth / 8
        guard count % width == 0 else { return nil }
        let units = stride(from: 0, to: count, by: width).map { start in
            (0..<width).reduce(Encoding.CodeUnit(0)) {
                $0 << 8 | Encoding.CodeUnit(self[start + (bigEndian ? $1 : width - 1 - $1)])
            }
        }
        guard !units.contains(0), let text = String(validating: units.drop { $0 == 0xFEFF }, as: encoding) else {
            return nil
        }
        return Array(text.utf8)
    }
}

import FoundationEssentials

/// A file's name and bytes.
package struct InputFile: Sendable {
    package let name: String
    package let bytes: [UInt8]

    package init(name: String, bytes: [UInt8]) {
        self.name = name
        self.bytes = bytes
    }

    /// The bytes as UTF-8, or as UTF-16 if a byte order mark says so. A stray byte becomes U+FFFD.
    package var decoded: String {
        if bytes.starts(with: [0xFF, 0xFE]) || bytes.starts(with: [0xFE, 0xFF]) {
            return String(bytes: bytes, encoding: .utf16) ?? "\0"
        }
        return String(decoding: bytes.trimmingPrefix([0xEF, 0xBB, 0xBF]), as: UTF8.self)
    }

    package func text() throws(InputError) -> String {
        let text = decoded
        guard !text.utf8.contains(0) else {
            throw InputError(file: name, "is not text in UTF-8, or in UTF-16 with a byte order mark")
        }
        return text
    }

    /// The bytes for Expat and libyaml, which tell UTF-16 from UTF-8 themselves. Both refuse a whole file for one
    /// stray byte in a comment, so in 8-bit text such a byte is replaced.
    package var parserInput: [UInt8] { bytes.contains(0) ? bytes : Array(decoded.utf8) }

    /// The bytes without the zeros that UTF-16 puts between ASCII letters, to tell what kind of file it is.
    package var searchable: [UInt8] { bytes.contains(0) ? bytes.filter { $0 != 0 } : bytes }

    /// The standard library's search is generic, and takes a tenth of a short run.
    package func mentions(_ word: String) -> Bool {
        let (text, wanted) = (searchable, Array(word.utf8))
        return wanted.isEmpty || text.indices.contains { text[$0] == wanted[0] && text[$0...].starts(with: wanted) }
    }

    /// Whether `mark` is the first thing in it, after any byte order mark and white space.
    package func opens(with mark: Unicode.Scalar) -> Bool {
        bytes.first { $0 > 32 && $0 < 128 }.map(Unicode.Scalar.init) == mark
    }
}

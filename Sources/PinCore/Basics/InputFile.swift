/// A file's name and bytes.
package struct InputFile: Sendable {
    package let name: String
    package let bytes: [UInt8]

    package init(name: String, bytes: [UInt8]) {
        self.name = name
        self.bytes = bytes
    }

    package func text() throws(InputError) -> String {
        guard let text = bytes.asText else { throw InputError(file: name, "is not a text file") }
        return text
    }
}

import COpenSSL
import FoundationEssentials
import Model
import Support

/// One `-----BEGIN ...-----` block.
package struct PEMBlock {
    package let label: String
    package let place: Place
    /// It has the header of a key in OpenSSL's old encrypted form.
    let isEncrypted: Bool
    package let der: [UInt8]

    /// Every block in `text`. Text around blocks, indentation, line lengths and line ends do not matter.
    /// OpenSSL's own reader is stricter than that, and skips a damaged block without a word.
    static func all(in text: [UInt8], file: String) throws(InputError) -> [PEMBlock] {
        var blocks: [PEMBlock] = []
        var rest = text[...]
        var line = 1
        while let begin = rest.find("-----BEGIN ") {
            line += rest[..<begin.lowerBound].count { $0 == 10 }
            let place = Place(file, line: line)
            let opened = rest[begin.upperBound...]
            guard let labelEnd = opened.prefix(80).find("-----") else {
                throw InputError(place, "a PEM header is cut short")
            }
            let label = String(decoding: opened[..<labelEnd.lowerBound], as: UTF8.self)
            let inside = opened[labelEnd.upperBound...]
            guard let end = inside.find("-----"), inside[end.upperBound...].starts(with: "END \(label)".utf8) else {
                throw InputError(place, "the PEM block \(label) has no END line: the file is truncated")
            }
            blocks.append(try PEMBlock(label: label, body: inside[..<end.lowerBound], place: place))
            line += inside[..<end.lowerBound].withUnsafeBufferPointer { $0.reduce(0) { $0 &+ ($1 == 10 ? 1 : 0) } }
            rest = inside[end.upperBound...]
        }
        if rest.find("-----BEGIN") != nil {
            throw InputError(Place(file, line: line), "a later PEM header is cut short")
        }
        return blocks
    }

    private init(label: String, body: ArraySlice<UInt8>, place: Place) throws(InputError) {
        self.label = label
        self.place = place
        isEncrypted = body.find("ENCRYPTED") != nil && body.find("Proc-Type:") != nil
        // A `\n` written out is a line end that has passed through JSON or an environment variable.
        let lines = body.find([92]) != nil ? body.replacing("\\r".utf8, with: []).replacing("\\n".utf8, with: []) : body
        guard let bytes = isEncrypted ? Data() : Data(base64Encoded: Data(lines.withoutSpace)) else {
            throw InputError(place, "the PEM block \(label) is not valid base64")
        }
        der = Array(bytes)
    }

    /// An `EVP_PKEY` as unencrypted PKCS#8.
    package static func text(ofPrivateKey key: OpaquePointer) -> String {
        let info = EVP_PKEY2PKCS8(key)
        defer { PKCS8_PRIV_KEY_INFO_free(info) }
        return text(label: "PRIVATE KEY", der: derEncoding { i2d_PKCS8_PRIV_KEY_INFO(info, $0) })
    }

    package static func text(label: String, der: [UInt8]) -> String {
        let body = Data(der).base64EncodedString(options: [.lineLength64Characters, .endLineWithLineFeed])
        return "-----BEGIN \(label)-----\n\(body)\n-----END \(label)-----\n"
    }
}

extension Certificate {
    package var pem: String { PEMBlock.text(label: "CERTIFICATE", der: der) }
}

extension ArraySlice<UInt8> {
    /// With no branch for each byte, since every start may read the whole trust store.
    fileprivate var withoutSpace: [UInt8] {
        withUnsafeBufferPointer { input in
            [UInt8](unsafeUninitializedCapacity: input.count) { output, count in
                var kept = 0
                for byte in input {
                    output[kept] = byte
                    kept &+= byte > 32 ? 1 : 0
                }
                count = kept
            }
        }
    }
}

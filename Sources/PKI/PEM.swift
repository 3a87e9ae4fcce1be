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
            line += rest[..<begin.lowerBound].lineEnds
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
            line += inside[..<end.lowerBound].lineEnds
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
        guard let bytes = isEncrypted ? [] : lines.base64Decoded else {
            throw InputError(place, "the PEM block \(label) is not valid base64")
        }
        der = bytes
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
    fileprivate var lineEnds: Int {
        let newline = [UInt8(ascii: "\n")]
        var (count, rest) = (0, self)
        while let end = rest.find(newline) { (count, rest) = (count + 1, rest[end.upperBound...]) }
        return count
    }

    /// White space is skipped. Nil if anything else is not base64.
    fileprivate var base64Decoded: [UInt8]? {
        // OpenSSL would take a dash for the end.
        guard find("-") == nil, let context = EVP_ENCODE_CTX_new() else { return nil }
        defer { EVP_ENCODE_CTX_free(context) }
        EVP_DecodeInit(context)
        var bytes = [UInt8](repeating: 0, count: count)
        var (most, last): (Int32, Int32) = (0, 0)
        let isWhole = bytes.withUnsafeMutableBufferPointer { output in
            guard let start = output.baseAddress else { return false }
            return EVP_DecodeUpdate(context, start, &most, Array(self), Int32(count)) >= 0
                && EVP_DecodeFinal(context, start + Int(most), &last) == 1
        }
        return isWhole || isEmpty ? Array(bytes.prefix(Int(most + last))) : nil
    }
}

import COpenSSL

typealias Cursor = UnsafeMutablePointer<UnsafePointer<UInt8>?>

/// Runs a `d2i` function on the start of `bytes`, and says how many bytes it used.
func decode<Object>(_ bytes: ArraySlice<UInt8>, _ read: (Cursor, Int) -> Object?) -> (object: Object, length: Int)? {
    defer { ERR_clear_error() }
    return bytes.withUnsafeBufferPointer { buffer in
        var cursor = buffer.baseAddress
        guard let start = cursor, let object = read(&cursor, buffer.count), let cursor else { return nil }
        return (object, cursor - start)
    }
}

/// The output of an `i2d` function.
package func derEncoding(_ write: (UnsafeMutablePointer<UnsafeMutablePointer<UInt8>?>) -> Int32) -> [UInt8] {
    var output: UnsafeMutablePointer<UInt8>?
    let count = write(&output)
    defer { pw_free(output) }
    return Array(UnsafeBufferPointer(start: output, count: max(0, Int(count))))
}

func bytes(of string: UnsafePointer<ASN1_STRING>) -> [UInt8] {
    Array(UnsafeBufferPointer(start: ASN1_STRING_get0_data(string), count: Int(ASN1_STRING_length(string))))
}

/// Lends `body` a BIO that reads `input`.
func withMemorySource<Value>(_ input: [UInt8], _ body: (OpaquePointer?) -> Value) -> Value {
    input.withUnsafeBytes { buffer in
        let source = BIO_new_mem_buf(buffer.baseAddress, Int32(buffer.count))
        defer { BIO_free(source) }
        return body(source)
    }
}

import COpenSSL
import PinCore

/// Owns one reference to an OpenSSL object. Only plain values made from it leave `PKI`.
final class Handle {
    let pointer: OpaquePointer
    private let release: (OpaquePointer) -> Void

    /// Takes over the caller's reference. Nil, with the error queue cleared, if the call that made it failed.
    init?(owning pointer: OpaquePointer?, release: @escaping (OpaquePointer) -> Void) {
        guard let pointer else {
            ERR_clear_error()
            return nil
        }
        self.pointer = pointer
        self.release = release
    }

    deinit { release(pointer) }

    /// Lends the pointer for the length of `body`, which must not keep it.
    func withPointer<Value>(_ body: (OpaquePointer) -> Value) -> Value { withExtendedLifetime(self) { body(pointer) } }
}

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

/// Hashes, from OpenSSL.
package enum Digest {
    package static func sha256(_ bytes: [UInt8]) -> [UInt8] { hash(bytes, with: EVP_sha256()) }
    package static func hmacSHA256(_ bytes: [UInt8], key: [UInt8]) -> [UInt8] {
        var output = [UInt8](repeating: 0, count: 32)
        HMAC(EVP_sha256(), key, Int32(key.count), bytes, bytes.count, &output, nil)
        return output
    }

    static func sha1(_ bytes: [UInt8]) -> [UInt8] { hash(bytes, with: EVP_sha1()) }

    private static func hash(_ bytes: [UInt8], with method: OpaquePointer?) -> [UInt8] {
        var output = [UInt8](repeating: 0, count: Int(EVP_MAX_MD_SIZE))
        var count: UInt32 = 0
        EVP_Digest(bytes, bytes.count, &output, &count, method, nil)
        return Array(output.prefix(Int(count)))
    }
}

extension PublicKey {
    /// `key` is the decoded form of the SubjectPublicKeyInfo `info`, or nil if OpenSSL does not know its type.
    init(info: [UInt8], key: OpaquePointer?, bare: [UInt8]? = nil) {
        self.init(
            kind: key.map(PublicKey.kind) ?? .other(name: "unknown"), pin: Pin(digest: Digest.sha256(info)),
            sha1Pin: Pin(digest: Digest.sha1(info)), bareHash: bare.map { Pin(digest: Digest.sha256($0)) })
    }

    /// The public half of an `EVP_PKEY`.
    init(of key: OpaquePointer) { self.init(info: derEncoding { i2d_PUBKEY(key, $0) }, key: key) }

    private static func kind(of key: OpaquePointer) -> Kind {
        if EVP_PKEY_is_a(key, "RSA") == 1 || EVP_PKEY_is_a(key, "RSA-PSS") == 1 {
            return .rsa(bits: Int(EVP_PKEY_get_bits(key)))
        }
        if EVP_PKEY_is_a(key, "EC") == 1 {
            var name = [CChar](repeating: 0, count: 80)
            EVP_PKEY_get_group_name(key, &name, name.count, nil)
            let number = OBJ_txt2nid(name)
            let known = EC_curve_nid2nist(number) ?? (number == NID_undef ? nil : OBJ_nid2sn(number))
            return .ec(curve: known.map { String(cString: $0) } ?? "unnamed curve")
        }
        let name = EVP_PKEY_get0_type_name(key).map { String(cString: $0) } ?? "unknown"
        return .other(name: name.replacing("ED", with: "Ed"))
    }
}

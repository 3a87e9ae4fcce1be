import COpenSSL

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

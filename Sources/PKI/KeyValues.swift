import COpenSSL
import Model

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

import COpenSSL
import Model

extension PublicKey {
    /// Those of a SubjectPublicKeyInfo on P-256, P-384 and P-521.
    private static let usualLengths: [Int] = [91, 120, 158]

    /// `key` is the decoded form of the SubjectPublicKeyInfo `info`, or nil if OpenSSL does not know its type.
    init(info: [UInt8], key: OpaquePointer?, bare: [UInt8]? = nil) {
        let kind = key.map(PublicKey.kind) ?? .other(name: "unknown")
        let isUnusual = kind.family == "EC" && !PublicKey.usualLengths.contains(info.count)
        self.init(
            kind: kind, pin: Pin(digest: Digest.sha256(info)),
            sha1Pin: Pin(digest: Digest.sha1(info)), bareHash: bare.map { Pin(digest: Digest.sha256($0)) },
            usualPin: isUnusual ? key.map { Pin(digest: Digest.sha256(PublicKey.usualInfo(of: $0))) } : nil)
    }

    /// The public half of an `EVP_PKEY`, as a CA would write it.
    init(of key: OpaquePointer) { self.init(info: PublicKey.usualInfo(of: key), key: key) }

    /// Gives an EC key a named curve and an uncompressed point, for all that is written from it afterwards.
    static func useUsualForm(of key: OpaquePointer) {
        guard EVP_PKEY_is_a(key, "EC") == 1 else { return }
        EVP_PKEY_set_utf8_string_param(key, "encoding", "named_curve")
        EVP_PKEY_set_utf8_string_param(key, "point-format", "uncompressed")
    }

    private static func usualInfo(of key: OpaquePointer) -> [UInt8] {
        let copy = EVP_PKEY_is_a(key, "EC") == 1 ? EVP_PKEY_dup(key) : nil
        defer {
            EVP_PKEY_free(copy)
            ERR_clear_error()
        }
        copy.map(useUsualForm)
        let usual = copy.map { own in derEncoding { i2d_PUBKEY(own, $0) } } ?? []
        return usual.isEmpty ? derEncoding { i2d_PUBKEY(key, $0) } : usual
    }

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

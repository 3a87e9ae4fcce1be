import COpenSSL
import Model
import Support

/// ECDSA on P-256 with SHA-256, as remote pin sets are signed.
package struct SigningKey {
    /// The SubjectPublicKeyInfo of any P-256 key, up to the uncompressed point.
    private static let p256Header: [UInt8] = [UInt8](hex: "3059301306072a8648ce3d020106082a8648ce3d030107034200") ?? []

    private let handle: Handle

    package init() throws(Failure) {
        guard let handle = Handle(owning: pw_generate_ec("P-256"), release: EVP_PKEY_free) else {
            throw .system("OpenSSL could not make a key")
        }
        self.handle = handle
    }

    /// Reads a PEM or DER key, or a public key as the base64 of its X9.63 point.
    package init(_ file: InputFile, needsPrivate: Bool) throws(InputError) {
        let text = Array(file.decoded.utf8)
        var der =
            try PEMBlock.all(in: text, file: file.name).last?.der ?? Base64.tolerant(
                String(decoding: text, as: UTF8.self)) ?? file.bytes
        if der.count == 65 { der = SigningKey.p256Header + der }
        let key = decode(der[...]) { needsPrivate ? d2i_AutoPrivateKey(nil, $0, $1) : d2i_PUBKEY(nil, $0, $1) }?.object
        guard let handle = Handle(owning: key, release: EVP_PKEY_free),
            handle.withPointer(PublicKey.init(of:)).kind == .ec(curve: "P-256")
        else {
            throw InputError(
                file: file.name,
                "holds no \(needsPrivate ? "unencrypted P-256 private key" : "P-256 public key, as PEM or as base64 X9.63")"
            )
        }
        self.handle = handle
    }

    /// `04 || X || Y`, as an app embeds it.
    package var point: [UInt8] { handle.withPointer { key in Array(derEncoding { i2d_PUBKEY(key, $0) }.suffix(65)) } }

    package var privatePEM: String { handle.withPointer(PEMBlock.text(ofPrivateKey:)) }

    package func signature(of bytes: [UInt8]) throws(Failure) -> [UInt8] {
        var output = [UInt8](repeating: 0, count: 80)
        var count = 80
        let isDone = withContext {
            EVP_DigestSignInit($0, nil, EVP_sha256(), nil, $1) == 1
                && EVP_DigestSign($0, &output, &count, bytes, bytes.count) == 1
        }
        guard isDone else { throw .system("OpenSSL could not sign") }
        return Array(output.prefix(count))
    }

    package func verifies(_ signature: [UInt8], of bytes: [UInt8]) -> Bool {
        withContext {
            EVP_DigestVerifyInit($0, nil, EVP_sha256(), nil, $1) == 1
                && EVP_DigestVerify($0, signature, signature.count, bytes, bytes.count) == 1
        }
    }

    private func withContext(_ body: (_ context: OpaquePointer?, _ key: OpaquePointer) -> Bool) -> Bool {
        let context = EVP_MD_CTX_new()
        defer {
            EVP_MD_CTX_free(context)
            ERR_clear_error()
        }
        return handle.withPointer { body(context, $0) }
    }
}

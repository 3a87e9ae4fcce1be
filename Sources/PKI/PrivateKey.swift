import COpenSSL
import Model
import Support

/// A server's private key.
package struct PrivateKey {
    let handle: Handle

    /// Makes a new one.
    package init(_ kind: PublicKey.Kind) throws(Failure) {
        let made =
            switch kind {
            case .rsa(let bits): pw_generate_rsa(bits)
            case .ec(let curve): pw_generate_ec(curve)
            case .other(let name): pw_generate_named(name.uppercased())
            }
        guard let handle = Handle(owning: made, release: EVP_PKEY_free) else {
            throw .system("OpenSSL could not make a \(kind) key")
        }
        self.handle = handle
    }

    /// Reads PEM, DER or PKCS#12.
    package init(_ file: InputFile, password: String? = nil) throws(InputError) {
        _ = try KeyMaterial(file, password: password)
        let text = Array(file.decoded.lines.map(\.trimmed).asText.utf8)
        let key =
            KeyMaterial.looksLikeDER(file)
            ? PrivateKey.read(der: file.bytes, password: password ?? "")
            : PrivateKey.read(pem: text, password: password ?? "")
        guard let handle = Handle(owning: key, release: EVP_PKEY_free) else {
            throw InputError(file: file.name, "holds no private key")
        }
        handle.withPointer(PublicKey.useUsualForm)
        self.handle = handle
    }

    package var publicKey: PublicKey { handle.withPointer(PublicKey.init(of:)) }
    package var pem: [UInt8] { Array(handle.withPointer(PEMBlock.text(ofPrivateKey:)).utf8) }

    /// A certificate request for `names`, as PEM. Its signature is checked, which proves that the key is whole.
    package func request(for names: [String]) throws(Failure) -> String {
        let request = X509_REQ_new()
        defer {
            X509_REQ_free(request)
            ERR_clear_error()
        }
        let entries = names.map { (Host(canonical: $0)?.isAddress == true ? "IP:" : "DNS:") + $0 }
        let isSigned = handle.withPointer { key in
            X509_REQ_set_version(request, 0) == 1 && X509_REQ_set_pubkey(request, key) == 1
                && pw_request_names(request, entries.joined(separator: ",")) == 1
                && X509_REQ_sign(request, key, publicKey.kind.family.hasPrefix("Ed") ? nil : EVP_sha256()) > 0
                && X509_REQ_verify(request, key) == 1
        }
        guard isSigned else { throw .system("the key does not make a signature that its public half confirms") }
        return PEMBlock.text(label: "CERTIFICATE REQUEST", der: derEncoding { i2d_X509_REQ(request, $0) })
    }

    /// Always gives OpenSSL a password, even an empty one, so that it never prompts for one. The caller owns the key.
    static func read(pem: [UInt8], password: String) -> OpaquePointer? {
        withMemorySource(pem) { source -> OpaquePointer? in
            var secret = Array(password.utf8CString)
            return PEM_read_bio_PrivateKey(source, nil, nil, &secret)
        }
    }

    private static func read(der: [UInt8], password: String) -> OpaquePointer? {
        guard let store = decode(der[...], { d2i_PKCS12(nil, $0, $1) })?.object else {
            return decode(der[...]) { d2i_AutoPrivateKey(nil, $0, $1) }?.object
        }
        var key: OpaquePointer?
        var leaf: OpaquePointer?
        PKCS12_parse(store, password, &key, &leaf, nil)
        PKCS12_free(store)
        X509_free(leaf)
        return key
    }
}

import COpenSSL
import Model
import Support

/// Tries each kind of DER object that holds keys.
struct DERDecoder {
    let password: String?

    private static let needsPassword: String = "is encrypted: give its password in PINWATCH_PASSWORD"

    func items(in block: PEMBlock, of text: [UInt8]) throws(InputError) -> [KeyMaterial.Item] {
        if block.isEncrypted {
            return [try key(sealedPEM: Array(String(decoding: text, as: UTF8.self).lines.asText.utf8), at: block.place)]
        }
        // What follows the certificate in such a block is OpenSSL's trust settings.
        if block.label == "TRUSTED CERTIFICATE", let parsed = ParsedCertificate(der: block.der[...]) {
            return [.certificate(parsed.value)]
        }
        guard let items = try items(block.der, at: block.place) else {
            throw InputError(block.place, "the PEM block \(block.label) is damaged, or of a kind that cannot be read")
        }
        return items
    }

    /// Nil if the bytes are of no known kind.
    func items(_ der: [UInt8], at place: Place) throws(InputError) -> [KeyMaterial.Item]? {
        if let certificates = try certificates(der, at: place) { return certificates.map { .certificate($0) } }
        if let request = decode(der[...], { d2i_X509_REQ(nil, $0, $1) })?.object {
            defer { X509_REQ_free(request) }
            let info = derEncoding { i2d_X509_PUBKEY(X509_REQ_get_X509_PUBKEY(request), $0) }
            let key = PublicKey(info: info, key: X509_REQ_get0_pubkey(request))
            let names = names(subject: X509_REQ_get_subject_name(request), owning: pw_requested_names(request))
            return [.request(CertificateRequest(key: key, names: names))]
        }
        if let (key, length) = decode(der[...], { d2i_PUBKEY(nil, $0, $1) }) {
            defer { EVP_PKEY_free(key) }
            return [.publicKey(PublicKey(info: Array(der.prefix(length)), key: key))]
        }
        if let bundle = decode(der[...], { d2i_PKCS7(nil, $0, $1) })?.object {
            defer { PKCS7_free(bundle) }
            return items(of: pw_pkcs7_certificates(bundle))
        }
        if let store = decode(der[...], { d2i_PKCS12(nil, $0, $1) })?.object {
            defer { PKCS12_free(store) }
            return try items(ofStore: store, at: place)
        }
        if let sealed = decode(der[...], { d2i_X509_SIG(nil, $0, $1) })?.object {
            defer { X509_SIG_free(sealed) }
            return [try key(sealed: sealed, at: place)]
        }
        if let key = decode(der[...], { d2i_AutoPrivateKey(nil, $0, $1) })?.object {
            return [try privateKey(owning: key, at: place)]
        }
        guard let bare = decode(der[...], { d2i_PublicKey(EVP_PKEY_RSA, nil, $0, $1) })?.object else { return nil }
        defer { EVP_PKEY_free(bare) }
        return [.publicKey(PublicKey(of: bare))]
    }

    /// One certificate, or several back to back as Android's raw resources allow.
    private func certificates(_ der: [UInt8], at place: Place) throws(InputError) -> [Certificate]? {
        var certificates: [Certificate] = []
        var rest = der[...]
        while let parsed = ParsedCertificate(der: rest) {
            certificates.append(parsed.value)
            rest = rest.dropFirst(parsed.value.der.count)
        }
        guard !certificates.isEmpty else { return nil }
        guard rest.allSatisfy({ $0 <= 32 }) else {
            throw InputError(file: place.file, byte: rest.startIndex, "a certificate is truncated or damaged")
        }
        return certificates
    }

    private func items(of stack: OpaquePointer?) -> [KeyMaterial.Item] {
        (0..<pw_certificates_count(stack)).compactMap { item(of: pw_certificates_at(stack, $0)) }
    }

    private func item(of certificate: OpaquePointer?) -> KeyMaterial.Item? {
        guard let certificate else { return nil }
        return ParsedCertificate(der: derEncoding { i2d_X509(certificate, $0) }[...]).map { .certificate($0.value) }
    }

    /// Keychain Access and older OpenSSL seal PKCS#12 files with RC2, which only the legacy provider has.
    private static let legacyCiphers: Void = { _ = OSSL_PROVIDER_try_load(nil, "legacy", 1) }()

    private func items(ofStore store: OpaquePointer, at place: Place) throws(InputError) -> [KeyMaterial.Item] {
        DERDecoder.legacyCiphers
        var key: OpaquePointer?
        var leaf: OpaquePointer?
        var others: OpaquePointer?
        defer {
            EVP_PKEY_free(key)
            X509_free(leaf)
            pw_certificates_free_all(others)
            ERR_clear_error()
        }
        func opens(with secret: String) -> Bool { PKCS12_parse(store, secret, &key, &leaf, &others) == 1 }
        guard opens(with: password ?? "") || opens(with: "") else {
            throw wrongPassword(at: place)
        }
        return [item(of: leaf), key.map { .privateKey(PublicKey(of: $0)) }].compactMap(\.self) + items(of: others)
    }

    private func key(sealed: OpaquePointer, at place: Place) throws(InputError) -> KeyMaterial.Item {
        let info = PKCS8_decrypt(sealed, password ?? "", -1)
        defer { PKCS8_PRIV_KEY_INFO_free(info) }
        return try privateKey(owning: info.flatMap(EVP_PKCS82PKEY), at: place)
    }

    private func key(sealedPEM text: [UInt8], at place: Place) throws(InputError) -> KeyMaterial.Item {
        try privateKey(owning: PrivateKey.read(pem: text, password: password ?? ""), at: place)
    }

    private func privateKey(owning key: OpaquePointer?, at place: Place) throws(InputError) -> KeyMaterial.Item {
        guard let handle = Handle(owning: key, release: EVP_PKEY_free) else { throw wrongPassword(at: place) }
        guard handle.withPointer(DERDecoder.halvesAgree) else {
            throw InputError(place, "is damaged: its private and public halves do not belong together")
        }
        return .privateKey(handle.withPointer(PublicKey.init(of:)))
    }

    /// An EC key's file holds its public point, and nothing but a handshake would show that the two differ.
    private static func halvesAgree(_ key: OpaquePointer) -> Bool {
        guard EVP_PKEY_is_a(key, "EC") == 1 else { return true }
        let context = EVP_PKEY_CTX_new_from_pkey(nil, key, nil)
        defer {
            EVP_PKEY_CTX_free(context)
            ERR_clear_error()
        }
        return EVP_PKEY_pairwise_check(context) == 1
    }

    private func wrongPassword(at place: Place) -> InputError {
        InputError(
            place, password == nil ? DERDecoder.needsPassword : "does not open with the password in PINWATCH_PASSWORD")
    }
}

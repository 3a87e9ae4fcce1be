import COpenSSL
import Model
import Support

/// A chain and its private key, each as PEM that a server loads.
package struct PairBytes: Sendable {
    /// Leaf first.
    package let certificates: [Certificate]
    package let chain: [UInt8]
    package let key: [UInt8]

    package init(_ certificates: [Certificate], chain: [UInt8]? = nil, key: [UInt8]) {
        self.certificates = certificates
        self.chain = chain ?? Array(certificates.map(\.pem).joined().utf8)
        self.key = key
    }

    package var leaf: Certificate { certificates[0] }
    package var combined: [UInt8] { chain + (chain.last == UInt8(ascii: "\n") ? [] : [UInt8(ascii: "\n")]) + key }

    /// The public half of the key, which is the leaf's only if the pair is whole.
    package func publicKey() throws(InputError) -> PublicKey {
        try PrivateKey(InputFile(name: "the key", bytes: key)).publicKey
    }

    /// The contents of the files of one form, with the key's last. A combined file keeps the DH parameters of the `old`
    /// one, and a keystore its alias.
    package func files(as format: InstallTarget.Format, password: String?, inPlaceOf old: InputFile?) throws(InputError)
        -> [[UInt8]]
    {
        switch format {
        case .pair:
            return [chain, key]
        case .combined:
            let blocks = old.flatMap { try? PEMBlock.all(in: $0.bytes, file: $0.name) } ?? []
            return [
                combined
                    + blocks.filter { $0.label == "DH PARAMETERS" }.flatMap {
                        PEMBlock.text(label: $0.label, der: $0.der).utf8
                    }
            ]
        case .pkcs12:
            let alias = try old.flatMap { file throws(InputError) in
                try PairBytes.alias(in: file, password: password ?? "")
            }
            return [try pkcs12(password: password ?? "", alias: alias ?? leaf.label)]
        }
    }

    /// Throws for a keystore with another password, which the server could not open once it was replaced.
    private static func alias(in file: InputFile, password: String) throws(InputError) -> String? {
        guard let store = decode(file.bytes[...], { d2i_PKCS12(nil, $0, $1) })?.object else { return nil }
        var key: OpaquePointer?
        var leaf: OpaquePointer?
        defer {
            PKCS12_free(store)
            EVP_PKEY_free(key)
            X509_free(leaf)
            ERR_clear_error()
        }
        guard PKCS12_parse(store, password, &key, &leaf, nil) == 1 else {
            throw InputError(
                file: file.name, "cannot be opened, so it is not replaced; give its password in PINWATCH_PASSWORD")
        }
        return leaf.flatMap { X509_alias_get0($0, nil) }.map { String(cString: $0) }
    }

    private func pkcs12(password: String, alias: String) throws(InputError) -> [UInt8] {
        let secret = try PrivateKey(InputFile(name: "the key", bytes: key))
        let parsed = certificates.compactMap { decode($0.der[...]) { d2i_X509(nil, $0, $1) }?.object }
        let issuers = pw_certificates_new()
        for issuer in parsed.dropFirst() { pw_certificates_push(issuers, issuer) }
        let store = secret.handle.withPointer {
            PKCS12_create(password, alias, $0, parsed.first, issuers, 0, 0, 0, 0, 0)
        }
        defer {
            PKCS12_free(store)
            pw_certificates_free(issuers)
            for certificate in parsed { X509_free(certificate) }
            ERR_clear_error()
        }
        guard let store else { throw InputError(file: "the renewed pair", "OpenSSL could not write it as PKCS#12") }
        return derEncoding { i2d_PKCS12(store, $0) }
    }
}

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

    /// The contents of the files of one form, with the key's last.
    package func files(as format: InstallTarget.Format, password: String?) throws(InputError) -> [[UInt8]] {
        switch format {
        case .pair: [chain, key]
        case .combined: [combined]
        case .pkcs12: [try pkcs12(password: password ?? "")]
        }
    }

    private func pkcs12(password: String) throws(InputError) -> [UInt8] {
        let secret = try PrivateKey(InputFile(name: "the key", bytes: key))
        let parsed = certificates.compactMap { decode($0.der[...]) { d2i_X509(nil, $0, $1) }?.object }
        let issuers = pw_certificates_new()
        for issuer in parsed.dropFirst() { pw_certificates_push(issuers, issuer) }
        let store = secret.handle.withPointer {
            PKCS12_create(password, leaf.label, $0, parsed.first, issuers, 0, 0, 0, 0, 0)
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

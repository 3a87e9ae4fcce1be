import COpenSSL
import Model
import Support

/// The certificates and keys in one file: PEM or DER certificates, requests, keys, PKCS#7 or PKCS#12.
/// Of a private key, only the public half is kept.
package struct KeyMaterial: Sendable {
    package enum Item: Sendable {
        case certificate(Certificate)
        case request(CertificateRequest)
        case publicKey(PublicKey)
        case privateKey(PublicKey)

        package var key: PublicKey {
            switch self {
            case .certificate(let certificate): certificate.key
            case .request(let request): request.key
            case .publicKey(let key), .privateKey(let key): key
            }
        }
    }

    package let file: String
    /// In the file's order, never empty.
    package let items: [Item]

    package init(_ file: InputFile, password: String? = nil) throws(InputError) {
        self.file = file.name
        let decoder = DERDecoder(password: password)
        var items: [Item] = []
        if KeyMaterial.looksLikeDER(file),
            let found = try decoder.items(file.bytes, at: Place(file.name))
        {
            items = found
        } else {
            let text = Array(file.decoded.utf8)
            for block in try PEMBlock.all(in: text, file: file.name)
            where !block.label.hasSuffix("PARAMETERS") && block.label != "X509 CRL" {
                items += try decoder.items(in: block, of: text)
            }
            if items.isEmpty, let bare = Base64.tolerant(String(decoding: text, as: UTF8.self)), bare.first == 0x30 {
                items = try decoder.items(bare, at: Place(file.name)) ?? []
            }
        }
        guard !items.isEmpty else {
            let isDER = file.bytes.starts(with: [0x30, 0x82]) || file.bytes.starts(with: [0x30, 0x81])
            throw InputError(
                file: file.name,
                isDER
                    ? "is truncated DER, or DER of no known kind" : "holds no certificate, request or key in PEM or DER"
            )
        }
        self.items = items
    }

    /// It starts as a SEQUENCE does, which in text would be a "0", and goes on with bytes that text does not have.
    package static func looksLikeDER(_ file: InputFile) -> Bool {
        file.bytes.first == 0x30 && file.bytes.prefix(8).contains { $0 < 9 || $0 >= 0x80 }
    }

    /// The key of a certificate or public key in PEM or bare base64.
    package static func publicKey(inText text: String) -> PublicKey? {
        if let certificate = firstCertificate(inPEM: text) { return certificate.key }
        guard let der = firstDER(in: text), let (key, length) = decode(der[...], { d2i_PUBKEY(nil, $0, $1) }) else {
            return nil
        }
        defer { EVP_PKEY_free(key) }
        return PublicKey(info: Array(der.prefix(length)), key: key)
    }

    private static func firstDER(in text: String) -> [UInt8]? {
        (try? PEMBlock.all(in: Array(text.utf8), file: ""))?.first?.der ?? Base64.tolerant(text)
    }

    /// Only tries for a certificate, so that a stranger cannot make it derive keys from passwords.
    package static func firstCertificate(inPEM text: String) -> Certificate? {
        firstDER(in: text).flatMap { ParsedCertificate(der: $0[...])?.value }
    }

    /// Those in the PEM blocks that are whole, with any that is no CA's first.
    package static func readableCertificates(in file: InputFile) -> [Certificate] {
        let mark = "-----BEGIN CERTIFICATE"
        let blocks = file.decoded.split(separator: "-----BEGIN ").lazy.map { "-----BEGIN " + $0 }.filter {
            $0.hasPrefix(mark)
        }
        let all = blocks.prefix(Limits.chainCertificates).compactMap(firstCertificate(inPEM:)).distinct
        return all.filter { !$0.traits.contains(.authority) } + all.filter { $0.traits.contains(.authority) }
    }

    /// None if it is DER of another kind.
    package static func readableCertificates(inDER file: InputFile) -> [Certificate] {
        [ParsedCertificate(der: file.bytes[...])?.value].compactMap(\.self)
    }

    package var certificates: [Certificate] {
        items.compactMap { if case .certificate(let certificate) = $0 { certificate } else { nil } }.distinct
    }

    package var requests: [CertificateRequest] {
        items.compactMap { if case .request(let request) = $0 { request } else { nil } }
    }

    package var privateKey: PublicKey? {
        items.lazy.compactMap { if case .privateKey(let key) = $0 { key } else { nil } }.first
    }

    /// The certificates in the file's order, but with the leaf first wherever the file has it.
    package var leafFirst: [Certificate] {
        let all = certificates
        let issuers = Set(all.filter { !$0.isSelfSigned }.map(\.names.issuer))
        let ends = all.filter { !issuers.contains($0.names.subject) }
        guard let leaf = all.first(where: { !$0.traits.contains(.authority) }) ?? ends.first else { return all }
        return [leaf] + all.filter { $0 != leaf }
    }

    /// The certificates, of which there must be some.
    package func requireCertificates() throws(InputError) -> [Certificate] {
        guard !certificates.isEmpty else { throw InputError(file: file, "holds a key or request, but no certificate") }
        return certificates
    }

    /// The key that the file is about: its private key, else its leaf's, else its first.
    package var keyFile: KeyFile {
        KeyFile(path: file, key: privateKey ?? leafFirst.first?.key ?? items[0].key, isPrivate: privateKey != nil)
    }
}

extension KeyMaterial {
    package static func isSigned(_ certificate: Certificate, by issuer: Certificate) -> Bool {
        guard let child = ParsedCertificate(der: certificate.der[...]),
            let signer = ParsedCertificate(der: issuer.der[...])
        else { return false }
        return child.hasSignature(of: signer)
    }

    /// The DER SubjectPublicKeyInfo in a certificate.
    package static func publicKeyInfo(of certificate: Certificate) -> [UInt8]? {
        guard let (pointer, _) = decode(certificate.der[...], { d2i_X509(nil, $0, $1) }),
            let handle = Handle(owning: pointer, release: X509_free)
        else { return nil }
        return handle.withPointer { pointer in derEncoding { i2d_X509_PUBKEY(X509_get_X509_PUBKEY(pointer), $0) } }
    }
}

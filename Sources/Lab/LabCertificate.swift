import COpenSSL
import FoundationEssentials
import Model
import PKI
import Support
import System

/// A throw-away certificate with its key.
package struct LabCertificate: Sendable {
    /// What to put in a certificate.
    package struct Request: Sendable {
        package var name: String
        /// OpenSSL's names and values for X.509 extensions.
        package var extensions: [String: String]
        package var notBefore: Date = Date() - .hour
        package var notAfter: Date

        package static func authority(_ name: String) -> Request {
            Request(
                name: name,
                extensions: ["basicConstraints": "critical,CA:TRUE", "keyUsage": "critical,keyCertSign,cRLSign"],
                notBefore: Date() - 400 * .day, notAfter: Date() + 3650 * .day)
        }

        /// A 90-day server certificate for `hosts`, of which there must be one at least.
        package static func server(_ hosts: [String]) -> Request {
            let names = hosts.map { (IPAddress($0) == nil ? "DNS:" : "IP:") + $0 }.joined(separator: ",")
            let start = Date() - .hour
            return Request(
                name: hosts[0],
                extensions: [
                    "basicConstraints": "critical,CA:FALSE", "extendedKeyUsage": "serverAuth", "subjectAltName": names,
                ],
                notBefore: start, notAfter: start + 90 * .day - 1)
        }

        package func valid(from start: Date, to end: Date) -> Request {
            var request = self
            request.notBefore = start
            request.notAfter = end
            return request
        }
    }

    package let name: String
    package let key: LabKey
    package let der: [UInt8]

    /// Self-signed if it has no `issuer`, and for a new P-256 key if it is given none.
    package init(_ request: Request, key: LabKey? = nil, issuer: LabCertificate? = nil) throws(Failure) {
        let key = if let key { key } else { try LabKey() }
        let signer = issuer?.key ?? key
        let certificate = X509_new()
        defer { X509_free(certificate) }
        X509_set_version(certificate, 2)
        ASN1_INTEGER_set_uint64(X509_get_serialNumber(certificate), .random(in: 1...(.max)))
        ASN1_TIME_set(X509_getm_notBefore(certificate), Int(request.notBefore.timeIntervalSince1970))
        ASN1_TIME_set(X509_getm_notAfter(certificate), Int(request.notAfter.timeIntervalSince1970))
        X509_set_pubkey(certificate, key.pointer)
        let names = [
            (X509_get_subject_name(certificate), request.name),
            (X509_get_issuer_name(certificate), issuer?.name ?? request.name),
        ]
        for (field, text) in names
        where X509_NAME_add_entry_by_txt(field, "CN", MBSTRING_UTF8, Array(text.utf8), Int32(text.utf8.count), -1, 0)
            != 1
        {
            throw .openSSL("use the name \(text.quoted)")
        }
        for (name, value) in request.extensions.sorted(by: <) {
            guard let made = X509V3_EXT_nconf(nil, nil, name, value) else {
                throw .openSSL("make the extension \(name)")
            }
            X509_add_ext(certificate, made, -1)
            X509_EXTENSION_free(made)
        }
        let digest = EVP_PKEY_is_a(signer.pointer, "ED25519") == 1 ? nil : EVP_get_digestbyname("SHA256")
        guard X509_sign(certificate, signer.pointer, digest) > 0 else { throw .openSSL("sign a certificate") }
        self.name = request.name
        self.key = key
        der = derEncoding { i2d_X509(certificate, $0) }
    }

    package func issue(_ request: Request, key: LabKey? = nil) throws(Failure) -> LabCertificate {
        try LabCertificate(request, key: key, issuer: self)
    }

    package var pin: Pin { key.pin }
    package var pem: String { PEMBlock.text(label: "CERTIFICATE", der: der) }
}

extension [LabCertificate] {
    package var pem: String { map(\.pem).joined() }
}

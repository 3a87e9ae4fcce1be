import COpenSSL
import FoundationEssentials
import Model

extension Certificate {
    /// What names it in a query for renewal information: its issuer's key identifier and its serial number, each in
    /// base64url. Nil if it has no such identifier.
    package var renewalIdentifier: String? {
        ParsedCertificate(der: der[...])?.handle.withPointer { x509 in
            guard let issuer = X509_get0_authority_key_id(x509) else { return nil }
            let serial = derEncoding { i2d_ASN1_INTEGER(X509_get0_serialNumber(x509), $0) }.dropFirst(2)
            return [bytes(of: issuer), Array(serial)].map {
                Data($0).base64EncodedString().replacing("+", with: "-").replacing("/", with: "_").replacing(
                    "=", with: "")
            }.joined(separator: ".")
        }
    }
}

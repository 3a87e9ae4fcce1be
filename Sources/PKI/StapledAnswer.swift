import COpenSSL
import FoundationEssentials
import Model

/// An OCSP answer that came in a handshake, as OpenSSL has checked it.
package struct StapledAnswer: Sendable {
    /// The seconds that Java's path validator allows for clocks that differ.
    private static let clockSkew: Double = 15 * 60

    private var fault: StapleFault?
    private var start: Date?
    private var end: Date?

    /// Nil if the certificates cannot be parsed again.
    package init?(_ der: [UInt8], for leaf: Certificate, issuer: Certificate) {
        guard let subject = ParsedCertificate(der: leaf.der[...]), let signer = ParsedCertificate(der: issuer.der[...])
        else {
            return nil
        }
        defer { withExtendedLifetime((subject, signer)) { ERR_clear_error() } }
        let response = decode(der[...]) { d2i_OCSP_RESPONSE(nil, $0, $1) }?.object
        defer { OCSP_RESPONSE_free(response) }
        guard let response, OCSP_response_status(response) == OCSP_RESPONSE_STATUS_SUCCESSFUL,
            let answer = Handle(owning: OCSP_response_get1_basic(response), release: OCSP_BASICRESP_free)
        else {
            fault = .unusable(response == nil ? "is malformed" : "is an error message of the CA's")
            return
        }
        answer.withPointer { answer in
            guard StapledAnswer.isSigned(answer, for: signer.handle.pointer) else {
                return fault = .unusable("is not signed for the certificate's CA")
            }
            read(answer, about: subject, issuer: signer.handle.pointer)
        }
    }

    /// Nil if it vouches for the certificate then.
    package func fault(at time: Date) -> StapleFault? {
        if let fault { return fault }
        if let end, time > end + StapledAnswer.clockSkew { return .expired(end) }
        return start.flatMap { time < $0 - StapledAnswer.clockSkew ? .unusable("is not valid yet") : nil }
    }

    /// By the CA itself, or by a responder that it has appointed.
    private static func isSigned(_ answer: OpaquePointer, for issuer: OpaquePointer) -> Bool {
        let (store, others) = (X509_STORE_new(), pw_certificates_new())
        defer {
            X509_STORE_free(store)
            pw_certificates_free(others)
        }
        X509_STORE_add_cert(store, issuer)
        X509_STORE_set_flags(store, UInt(X509_V_FLAG_PARTIAL_CHAIN))
        pw_certificates_push(others, issuer)
        return OCSP_basic_verify(answer, others, store, UInt(OCSP_NOEXPLICIT)) == 1
    }

    private mutating func read(_ answer: OpaquePointer, about leaf: ParsedCertificate, issuer: OpaquePointer) {
        // An answer names its certificate by hashes, and may use either kind.
        for digest in [EVP_sha1(), EVP_sha256()] {
            guard let id = OCSP_cert_to_id(digest, leaf.handle.pointer, issuer) else { continue }
            defer { OCSP_CERTID_free(id) }
            var (status, reason): (Int32, Int32) = (0, 0)
            var revoked: UnsafeMutablePointer<ASN1_GENERALIZEDTIME>?
            var first: UnsafeMutablePointer<ASN1_GENERALIZEDTIME>?
            var last: UnsafeMutablePointer<ASN1_GENERALIZEDTIME>?
            guard OCSP_resp_find_status(answer, id, &status, &reason, &revoked, &first, &last) == 1 else { continue }
            (start, end) = (date(first), date(last))
            if status == V_OCSP_CERTSTATUS_REVOKED, let time = date(revoked) {
                fault = .revoked(Revocation(of: leaf.value, at: time, for: Revocation.Reason(code: reason)))
            } else if status != V_OCSP_CERTSTATUS_GOOD {
                fault = .unusable("says that the CA does not know the certificate")
            }
            return
        }
        fault = .unusable("is about another certificate")
    }
}

import COpenSSL
import CTuning
import FoundationEssentials
import Model

/// Phones' roots as certificates. The table has only a root's subject and key, which is all that a path needs of its
/// anchor, so each is made into an unsigned certificate when a chain first names it.
struct DeviceAnchors {
    private let lookUp: @Sendable (UInt) -> [DeviceRoot]
    private var roots: [UInt: [DeviceRoot]] = [:]
    private var made: [Pin: ParsedCertificate] = [:]

    private static let mostRemembered: Int = 4096

    /// `lookUp` gives the roots whose subject has a hash.
    init(_ lookUp: @escaping @Sendable (UInt) -> [DeviceRoot]) { self.lookUp = lookUp }

    /// The roots that `child` names as its issuer. One whose key is neither in the table nor among the certificates
    /// `atHand` comes with no certificate.
    mutating func issuers(of child: ParsedCertificate, atHand: [ParsedCertificate]) -> [(
        root: DeviceRoot, certificate: ParsedCertificate?
    )] {
        let hash = child.issuerHash
        if roots.count > DeviceAnchors.mostRemembered { roots = [:] }
        let named = roots[hash] ?? lookUp(hash)
        roots[hash] = named
        return named.map { root in
            if let real = atHand.first(where: { $0.value.fingerprint == root.fingerprint }) { return (root, real) }
            let encodings =
                root.encodings ?? atHand.first { $0.value.pin == root.pin && $0.subjectHash == hash }?.subjectAndKey
            let certificate =
                made[root.fingerprint]
                ?? encodings.flatMap { ParsedCertificate(root, subject: $0.subject, key: $0.key) }
            made[root.fingerprint] = certificate
            return (root, certificate)
        }
    }
}

extension ParsedCertificate {
    fileprivate var subjectAndKey: (subject: [UInt8], key: [UInt8]) {
        handle.withPointer { x509 in
            (
                derEncoding { i2d_X509_NAME(X509_get_subject_name(x509), $0) },
                derEncoding { i2d_X509_PUBKEY(X509_get_X509_PUBKEY(x509), $0) }
            )
        }
    }

    fileprivate init?(_ root: DeviceRoot, subject: [UInt8], key: [UInt8]) {
        let name = decode(subject[...]) { d2i_X509_NAME(nil, $0, $1) }?.object
        var info = X509_PUBKEY_new_ex(pw_slim_context(), nil)
        _ = decode(key[...]) { d2i_X509_PUBKEY(&info, $0, $1) }
        let constraints = BASIC_CONSTRAINTS_new()
        defer {
            X509_NAME_free(name)
            X509_PUBKEY_free(info)
            BASIC_CONSTRAINTS_free(constraints)
            ERR_clear_error()
        }
        guard let name, let publicKey = X509_PUBKEY_get0(info),
            let handle = Handle(owning: X509_new_ex(pw_slim_context(), nil), release: X509_free)
        else { return nil }
        let x509 = handle.pointer
        constraints?.pointee.ca = 0xFF
        X509_set_version(x509, Int(X509_VERSION_3))
        X509_set_subject_name(x509, name)
        X509_set_issuer_name(x509, name)
        ASN1_TIME_set(X509_getm_notBefore(x509), Int(root.validity.lowerBound.timeIntervalSince1970))
        ASN1_TIME_set(X509_getm_notAfter(x509), Int(root.validity.upperBound.timeIntervalSince1970))
        pw_leave_unsigned(x509)
        guard X509_set_pubkey(x509, publicKey) == 1,
            X509_add1_ext_i2d(x509, NID_basic_constraints, constraints, 1, 0) == 1
        else { return nil }
        self.init(RawCertificate(der: derEncoding { i2d_X509(x509, $0) }), handle: handle, standingFor: root)
    }
}

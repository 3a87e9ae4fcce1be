import COpenSSL
import FoundationEssentials
import Model
import Support

/// A CA's list of revoked certificates, which OpenSSL has verified.
package struct RevocationList: Sendable {
    private var entries: [Data: (time: Date, reason: Revocation.Reason)] = [:]
    /// When the CA promises the next one.
    package let nextUpdate: Date?

    /// It must be signed by `issuer`, be current, and have `leaf` in its scope.
    package init(_ bytes: [UInt8], for leaf: Certificate, issuer: Certificate) throws(Failure) {
        defer { ERR_clear_error() }
        guard let list = Handle(owning: RevocationList.parse(bytes), release: X509_CRL_free) else {
            throw .system("it is no revocation list")
        }
        defer { withExtendedLifetime(list) {} }
        try RevocationList.verify(list.pointer, for: leaf, issuer: issuer)
        nextUpdate = date(X509_CRL_get0_nextUpdate(list.pointer))
        for index in 0..<max(0, pw_revoked_count(list.pointer)) {
            let entry = pw_revoked_at(list.pointer, index)
            guard let time = date(X509_REVOKED_get0_revocationDate(entry)),
                let serial = X509_REVOKED_get0_serialNumber(entry),
                case let reason = pw_revoked_reason(entry), reason != CRL_REASON_REMOVE_FROM_CRL
            else { continue }
            entries[Data(PKI.bytes(of: serial))] = (time, Revocation.Reason(code: reason))
        }
    }

    package var count: Int { entries.count }

    /// For a leaf of the same issuer that names this list.
    package func revocation(of leaf: Certificate, serial: Data) -> Revocation? {
        entries[serial].map { Revocation(of: leaf, at: $0.time, for: $0.reason) }
    }

    /// The standard asks for DER, but private CAs often publish PEM.
    private static func parse(_ bytes: [UInt8]) -> OpaquePointer? {
        decode(bytes[...]) { d2i_X509_CRL(nil, $0, $1) }?.object
            ?? withMemorySource(bytes) { source -> OpaquePointer? in
                // With no callback, a block that claims to be encrypted would ask the terminal for a password.
                source.flatMap { PEM_read_bio_X509_CRL($0, nil, { _, _, _, _ in 0 }, nil) }
            }
    }

    private static func verify(_ list: OpaquePointer, for leaf: Certificate, issuer: Certificate) throws(Failure) {
        guard let subject = ParsedCertificate(der: leaf.der[...]), let signer = ParsedCertificate(der: issuer.der[...]),
            let store = Handle(owning: X509_STORE_new(), release: X509_STORE_free),
            let context = Handle(owning: X509_STORE_CTX_new(), release: X509_STORE_CTX_free)
        else { throw .system("OpenSSL could not verify it") }
        defer { withExtendedLifetime((subject, signer, store, context)) {} }
        X509_STORE_add_cert(store.pointer, signer.handle.pointer)
        X509_STORE_add_crl(store.pointer, list)
        X509_STORE_set_flags(store.pointer, UInt(X509_V_FLAG_PARTIAL_CHAIN | X509_V_FLAG_CRL_CHECK))
        // A list that has the leaf must pass every other check too.
        X509_STORE_set_verify_cb(store.pointer) { isSound, context in
            X509_STORE_CTX_get_error(context) == X509_V_ERR_CERT_REVOKED ? 1 : isSound
        }
        guard X509_STORE_CTX_init(context.pointer, store.pointer, subject.handle.pointer, nil) == 1,
            X509_verify_cert(context.pointer) == 1
        else {
            let cause = X509_verify_cert_error_string(Int(X509_STORE_CTX_get_error(context.pointer)))
            throw .system("it does not verify: " + (cause.map { String(cString: $0) } ?? "no reason given"))
        }
    }
}

extension Certificate {
    private static let mostDistributionPoints: Int32 = 8

    /// The address of its CA's revocation list, on the web if it has one there, and the serial number by which the list
    /// would name it.
    package var revocationSource: (url: String, serial: Data)? {
        guard traits.contains(.namesRevocationList) else { return nil }
        return ParsedCertificate(der: der[...])?.handle.withPointer { x509 in
            let urls = (0..<Certificate.mostDistributionPoints).flatMap { point -> [String] in
                let names = pw_distribution_names(x509, point)
                defer { GENERAL_NAMES_free(names) }
                return (0..<pw_names_count(names)).compactMap { pw_names_at(names, $0, GEN_URI) }.map {
                    String(decoding: bytes(of: $0), as: UTF8.self)
                }
            }
            guard let url = urls.first(where: RevocationList.isOnWeb) ?? urls.first,
                let serial = X509_get0_serialNumber(x509)
            else { return nil }
            return (url, Data(bytes(of: serial)))
        }
    }
}

extension Revocation.Reason {
    init(code: Int32) {
        self = code == CRL_REASON_KEY_COMPROMISE ? .keyCompromise : code == CRL_REASON_CERTIFICATE_HOLD ? .hold : .other
    }
}

extension RevocationList {
    package static func isOnWeb(_ url: String) -> Bool {
        ["http://", "https://"].contains(where: url.lowercased().hasPrefix)
    }
}

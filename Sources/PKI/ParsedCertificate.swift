import COpenSSL
import CTuning
import FoundationEssentials
import Glibc
import Model
import System

/// A certificate as OpenSSL holds it, beside the plain value made from it.
struct ParsedCertificate {
    let handle: Handle
    let value: Certificate

    /// Reads the certificate at the start of `der`.
    init?(der: ArraySlice<UInt8>) {
        // A failed parse either frees this and clears the variable, or leaves both.
        var empty = der.isEmpty ? nil : X509_new_ex(pw_slim_context(), nil)
        guard let (pointer, length) = decode(der, { d2i_X509(&empty, $0, $1) }),
            let handle = Handle(owning: pointer, release: X509_free)
        else {
            X509_free(empty)
            return nil
        }
        self.init(RawCertificate(der: Array(der.prefix(length))), handle: handle)
    }

    init?(_ raw: RawCertificate) {
        if let handle = raw.handle { self.init(raw, handle: handle) } else { self.init(der: raw.der[...]) }
    }

    /// With `root`, it stands for that root's certificate, and has its fingerprints.
    init?(_ raw: RawCertificate, handle: Handle, standingFor root: DeviceRoot? = nil) {
        let pointer = handle.pointer
        defer { ERR_clear_error() }
        guard let notBefore = date(X509_get0_notBefore(pointer)), let notAfter = date(X509_get0_notAfter(pointer))
        else { return nil }

        let info = derEncoding { i2d_X509_PUBKEY(X509_get_X509_PUBKEY(pointer), $0) }
        self.handle = handle
        value = Certificate(
            der: raw.der, fingerprint: root?.fingerprint ?? raw.fingerprint,
            sha1Fingerprint: root?.sha1Fingerprint ?? Pin(digest: Digest.sha1(raw.der)),
            names: names(of: pointer),
            key: PublicKey(
                info: info, key: X509_get0_pubkey(pointer),
                bare: X509_get0_pubkey_bitstr(pointer).map { PKI.bytes(of: $0) }), notBefore: notBefore,
            notAfter: notAfter,
            traits: root == nil ? traits(of: pointer) : [.selfSigned, .authority],
            timestampCount: Int(pw_timestamp_count(pointer)))
    }

    /// Whether `issuer` has the right name and usage, and made this certificate's signature.
    func isSigned(by issuer: ParsedCertificate) -> Bool {
        defer { ERR_clear_error() }
        return withExtendedLifetime((handle, issuer.handle)) {
            X509_check_issued(issuer.handle.pointer, handle.pointer) == X509_V_OK && hasSignature(of: issuer)
        }
    }

    func hasSignature(of issuer: ParsedCertificate) -> Bool {
        defer { ERR_clear_error() }
        return withExtendedLifetime((handle, issuer.handle)) {
            X509_get0_pubkey(issuer.handle.pointer).map { X509_verify(handle.pointer, $0) == 1 } ?? false
        }
    }

    var constrainsPolicies: Bool { handle.withPointer { X509_get_ext_by_NID($0, NID_policy_constraints, -1) >= 0 } }

    /// OpenSSL's hash of a canonical name, as used for the files in a trust store's folder.
    var issuerHash: UInt { handle.withPointer(X509_issuer_name_hash) }
    var subjectHash: UInt { handle.withPointer(X509_subject_name_hash) }
    var issuerNameDER: [UInt8] {
        handle.withPointer { x509 in derEncoding { i2d_X509_NAME(X509_get_issuer_name(x509), $0) } }
    }
}

func date(_ time: UnsafePointer<ASN1_TIME>?) -> Date? {
    var parts = tm()
    guard let time, ASN1_TIME_to_tm(time, &parts) == 1 else { return nil }
    return Date(timeIntervalSince1970: Double(timegm(&parts)))
}

private func text(ofName name: OpaquePointer?) -> String {
    guard let sink = BIO_new(BIO_s_mem()) else { return "" }
    defer { BIO_free(sink) }
    var start: UnsafeMutablePointer<CChar>?
    _ = pw_print_name(sink, name)
    let count = pw_bio_contents(sink, &start)
    return String(decoding: UnsafeRawBufferPointer(start: start, count: count), as: UTF8.self)
}

private func names(of certificate: OpaquePointer) -> Certificate.Names {
    var names = names(subject: X509_get_subject_name(certificate), owning: pw_alternative_names(certificate))
    names.issuer = text(ofName: X509_get_issuer_name(certificate))
    return names
}

/// It frees `alternatives`.
func names(subject: OpaquePointer?, owning alternatives: OpaquePointer?) -> Certificate.Names {
    var names = Certificate.Names()
    names.subject = text(ofName: subject)
    if case let index = X509_NAME_get_index_by_NID(subject, NID_commonName, -1), index >= 0 {
        let value = X509_NAME_ENTRY_get_data(X509_NAME_get_entry(subject, index))
        names.commonName = String(decoding: derEncoding { ASN1_STRING_to_UTF8($0, value) }, as: UTF8.self)
    }

    defer { GENERAL_NAMES_free(alternatives) }
    for index in 0..<pw_names_count(alternatives) {
        if let name = pw_names_at(alternatives, index, GEN_DNS) {
            // Only ASCII letters change case: the Kelvin sign must not become a "k".
            let lower = bytes(of: name).map { (65...90).contains($0) ? $0 + 32 : $0 }
            names.dns.append(String(decoding: lower, as: UTF8.self))
        } else if let raw = pw_names_at(alternatives, index, GEN_IPADD).map(bytes), let address = IPAddress(bytes: raw)
        {
            names.addresses.append(address.text)
        }
    }
    return names
}

private func traits(of certificate: OpaquePointer) -> Certificate.Traits {
    var traits: Certificate.Traits = []
    let hasUsages = X509_get_extension_flags(certificate) & UInt32(EXFLAG_XKUSAGE) != 0
    var digest = NID_undef
    X509_get_signature_info(certificate, &digest, nil, nil, nil)
    if X509_self_signed(certificate, 0) == 1 { traits.insert(.selfSigned) }
    if X509_check_ca(certificate) != 0 { traits.insert(.authority) }
    if pw_has_issuer_url(certificate) != 0 { traits.insert(.issuerURL) }
    if [NID_sha1, NID_md5, NID_md4, NID_md2].contains(digest) { traits.insert(.weakSignature) }
    if X509_get_ext_by_NID(certificate, NID_crl_distribution_points, -1) >= 0 { traits.insert(.namesRevocationList) }
    if digest == NID_sha1 { traits.insert(.sha1Signature) }
    if hasUsages, X509_get_extended_key_usage(certificate) & UInt32(XKU_SSL_SERVER) != 0 { traits.insert(.serverAuth) }
    if hasUsages || X509_get_pathlen(certificate) >= 0 { traits.insert(.constrained) }
    return traits
}

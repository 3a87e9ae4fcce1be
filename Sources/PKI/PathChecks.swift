import COpenSSL

/// OpenSSL's checks of one path, leaf first: CA flags, lengths, usages, name constraints and critical extensions. Its
/// step for signatures and dates is left out: each signature was checked to find the path, and dates are judged with
/// each verdict.
enum PathChecks {
    /// Why it is no path for a TLS server.
    static func defect(of path: [ParsedCertificate]) -> String? {
        verify(path, store: nil) { X509_STORE_CTX_set_purpose($0, X509_PURPOSE_SSL_SERVER) }
    }

    /// Android takes only a name and a key from the anchor, reads extended key usage on the leaf alone, compares
    /// key identifiers only at the anchor, and processes policies. Follows `TrustManagerImpl` in google/conscrypt.
    static func defectOnAndroid(of path: [ParsedCertificate]) -> String? {
        let checked = Array(path.dropLast())
        guard let leaf = checked.first else { return nil }
        let forServers = UInt32(XKU_SSL_SERVER | XKU_SGC | XKU_ANYEKU)
        guard leaf.handle.withPointer(X509_get_extended_key_usage) & forServers != 0 else {
            return "unsuitable certificate purpose"
        }
        guard checked.dropFirst().allSatisfy({ $0.handle.withPointer(X509_check_ca) == 1 }) else {
            return "invalid CA certificate"
        }
        let anchorsID = path[path.count - 1].handle.withPointer { X509_get0_subject_key_id($0).map(bytes) }
        let wantedID = checked[checked.count - 1].handle.withPointer { X509_get0_authority_key_id($0).map(bytes) }
        guard anchorsID == nil || wantedID == nil || anchorsID == wantedID else {
            return "the anchor has another key identifier"
        }
        let store = X509_STORE_new()
        defer { X509_STORE_free(store) }
        X509_STORE_set_check_issued(store) { _, child, issuer in
            X509_NAME_cmp(X509_get_issuer_name(child), X509_get_subject_name(issuer)) == 0 ? 1 : 0
        }
        if let defect = verify(checked, store: store, prepare: { _ in }) { return defect }
        guard checked.contains(where: \.constrainsPolicies) else { return nil }
        return verify(path, store: store) { context in
            X509_STORE_CTX_set_flags(context, UInt(X509_V_FLAG_POLICY_CHECK))
            X509_VERIFY_PARAM_add0_policy(X509_STORE_CTX_get0_param(context), OBJ_nid2obj(NID_any_policy))
            // All else has been checked, or is the anchor's own.
            X509_STORE_CTX_set_verify_cb(context) { isSound, context in
                isSound == 1
                    || ![X509_V_ERR_NO_EXPLICIT_POLICY, X509_V_ERR_INVALID_POLICY_EXTENSION].contains(
                        X509_STORE_CTX_get_error(context))
                    ? 1 : 0
            }
        }
    }

    private static func verify(_ path: [ParsedCertificate], store: OpaquePointer?, prepare: (OpaquePointer?) -> Void)
        -> String?
    {
        let context = X509_STORE_CTX_new()
        let between = pw_certificates_new()
        let trusted = pw_certificates_new()
        defer {
            X509_STORE_CTX_free(context)
            pw_certificates_free(between)
            pw_certificates_free(trusted)
            ERR_clear_error()
            withExtendedLifetime(path) {}
        }
        for certificate in path.dropFirst().dropLast() { pw_certificates_push(between, certificate.handle.pointer) }
        pw_certificates_push(trusted, path[path.count - 1].handle.pointer)
        guard X509_STORE_CTX_init(context, store, path[0].handle.pointer, between) == 1 else { return "out of memory" }
        X509_STORE_CTX_set0_trusted_stack(context, trusted)
        prepare(context)
        X509_STORE_CTX_set_flags(context, UInt(X509_V_FLAG_PARTIAL_CHAIN | X509_V_FLAG_NO_CHECK_TIME))
        X509_STORE_CTX_set_verify(context) { _ in 1 }
        if X509_verify_cert(context) == 1 { return nil }
        return String(cString: X509_verify_cert_error_string(Int(X509_STORE_CTX_get_error(context))))
    }
}

import COpenSSL
import CTuning
import Model
import PKI
import Support

/// The client's side of one TLS handshake, in memory. It proves that the server holds the leaf's key,
/// and leaves trust to those who judge the chain.
final class Handshake {
    enum Step {
        case incomplete, complete
        /// The server answered with a TLS alert that says it will not go on with what was offered.
        case refused(String)
        case otherVersion(String)
        /// The server has none of the application protocols that were offered.
        case speaksNoHTTP
        case failed(String)
    }

    /// The alerts with which servers say that they have no certificate of a type. `internal_error` and
    /// `close_notify` say nothing of that.
    private static let refusals: Set<Int32> = [
        SSL_R_SSLV3_ALERT_HANDSHAKE_FAILURE, SSL_R_TLSV1_ALERT_INSUFFICIENT_SECURITY,
        SSL_R_SSLV3_ALERT_ILLEGAL_PARAMETER,
        SSL_R_TLSV13_ALERT_MISSING_EXTENSION, SSL_R_TLSV1_UNRECOGNIZED_NAME,
    ]

    /// What phones offer by ALPN, each name after its length. A front end may pick its back end by them.
    private static let protocols: [UInt8] = ["h2", "http/1.1"].flatMap { [UInt8($0.utf8.count)] + $0.utf8 }

    private static let phonesSuites: [String] = DeviceHello.android11.suites
    private static let phonesECDHE: String = phonesSuites.filter { $0.hasPrefix("ECDHE") }.joined(separator: ":")

    private let connection: OpaquePointer
    /// What the server sent, leaf first. Believed only once the handshake is complete.
    private(set) var certificates: [RawCertificate] = []
    private var family: Hello.Family = .edwards
    private var leafCurve: String?
    private var hasPSSKey: Bool = false
    private var suite: String = ""
    /// The server has signed the key exchange and asked for a client certificate.
    private var wasAskedForCertificate: Bool = false

    init(host: Host, hello: Hello, offersHTTP: Bool) throws(Failure) {
        guard let connection = SSL_new(hello.isPhones ? Handshake.phoneContext : Handshake.wideContext) else {
            throw .system("OpenSSL could not start a handshake")
        }
        self.connection = connection
        SSL_set_bio(connection, BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()))
        SSL_set_ex_data(connection, 0, Unmanaged.passUnretained(self).toOpaque())
        SSL_set_connect_state(connection)
        guard pw_set_signatures(connection, hello.signatures) == 1,
            !hello.isTLS12Only || pw_limit_version(connection, TLS1_2_VERSION) == 1,
            (hello.isECDHEOnly ? Handshake.phonesECDHE : hello.shared(\.suites)).map({
                SSL_set_cipher_list(connection, $0)
            }) != 0,
            hello.shared(\.groups).map({ pw_limit_groups(connection, $0) }) != 0, pw_ask_for_staple(connection) == 1,
            host.isAddress || pw_set_server_name(connection, host.name) == 1,
            !offersHTTP || SSL_set_alpn_protos(connection, Handshake.protocols, UInt32(Handshake.protocols.count)) == 0
        else { throw .system("OpenSSL could not start a handshake") }
    }

    deinit { SSL_free(connection) }

    /// Only for a handshake that is complete.
    var result: Answer.Completed {
        Answer.Completed(
            family: family,
            negotiated: Negotiated(
                isTLS13: SSL_version(connection) == TLS1_3_VERSION, suite: suite, group: group, signature: signature,
                leafCurve: leafCurve))
    }

    /// The OCSP answer that the server sent with its certificate. Empty if it sent none.
    var staple: [UInt8] {
        var start: UnsafeMutablePointer<UInt8>?
        let count = pw_staple(connection, &start)
        return Array(UnsafeBufferPointer(start: start, count: max(0, count)))
    }

    private var group: String? {
        guard let key = pw_copy_key_share(connection) else { return nil }
        defer { EVP_PKEY_free(key) }
        return Handshake.curve(of: key) ?? (EVP_PKEY_is_a(key, "X25519") == 1 ? "X25519" : nil)
    }

    private var signature: String? {
        var type = NID_undef
        guard SSL_get_peer_signature_type_nid(connection, &type) == 1 else { return nil }
        let digest = OBJ_nid2sn(pw_signature_digest(connection)).map { String(cString: $0) } ?? ""
        return switch type {
        case NID_X9_62_id_ecPublicKey: "ECDSA+" + digest
        case NID_rsaEncryption: "RSA+" + digest
        case NID_rsassaPss: (hasPSSKey ? "rsa_pss_pss_" : "rsa_pss_rsae_") + digest.lowercased()
        default: "EdDSA"
        }
    }

    private static func curve(of key: OpaquePointer) -> String? {
        EVP_PKEY_is_a(key, "EC") == 1 ? "P-\(EVP_PKEY_get_bits(key))" : nil
    }

    /// Feeds it what the server sent, and adds to `output` what must be sent in turn.
    func advance(_ input: ArraySlice<UInt8>, output: inout [UInt8]) -> Step {
        ERR_clear_error()
        defer {
            let pending = SSL_get_wbio(connection)
            var start: UnsafeMutablePointer<CChar>?
            let count = pw_bio_contents(pending, &start)
            output += UnsafeRawBufferPointer(start: start, count: count)
            BIO_ctrl(pending, BIO_CTRL_RESET, 0, nil)
            ERR_clear_error()
        }
        input.withUnsafeBytes { _ = BIO_write(SSL_get_rbio(connection), $0.baseAddress, Int32($0.count)) }
        let status = SSL_do_handshake(connection)
        if status == 1 {
            SSL_shutdown(connection)
            return .complete
        }
        if SSL_get_error(connection, status) == SSL_ERROR_WANT_READ { return .incomplete }
        let error = ERR_peek_last_error()
        if pw_error_reason(error) == SSL_AD_REASON_OFFSET + TLS1_AD_NO_APPLICATION_PROTOCOL { return .speaksNoHTTP }
        if [SSL_R_UNSUPPORTED_PROTOCOL, SSL_R_TLSV1_ALERT_PROTOCOL_VERSION].contains(pw_error_reason(error)) {
            return .otherVersion("the server speaks neither TLS 1.2 nor 1.3")
        }
        let isRefusal = !wasAskedForCertificate && Handshake.refusals.contains(pw_error_reason(error))
        return isRefusal ? .refused(Handshake.describe(error)) : ended(by: Handshake.describe(error))
    }

    /// A server that hangs up for want of a client certificate has already proved its own.
    func ended(by cause: String) -> Step { wasAskedForCertificate ? .complete : .failed(cause) }

    private static func describe(_ error: UInt) -> String {
        switch pw_error_reason(error) {
        case SSL_R_WRONG_VERSION_NUMBER, SSL_R_PACKET_LENGTH_TOO_LONG: "the server does not speak TLS"
        case SSL_R_BAD_SIGNATURE: "the server's signature is wrong: it does not hold its certificate's key"
        default:
            "the TLS handshake failed: \(ERR_reason_error_string(error).map { String(cString: $0) } ?? "no reason given")"
        }
    }

    private static func owner(of connection: OpaquePointer?) -> Handshake? {
        SSL_get_ex_data(connection, 0).map { Unmanaged<Handshake>.fromOpaque($0).takeUnretainedValue() }
    }

    private func keep(_ store: OpaquePointer?) {
        let sent = X509_STORE_CTX_get0_untrusted(store)
        certificates = (0..<pw_certificates_count(sent)).compactMap { pw_certificates_at(sent, $0) }
            .map(RawCertificate.init(sharing:))
        guard let key = X509_get0_pubkey(X509_STORE_CTX_get0_cert(store)) else { return }
        hasPSSKey = EVP_PKEY_is_a(key, "RSA-PSS") == 1
        leafCurve = Handshake.curve(of: key)
        family = leafCurve != nil ? .ecdsa : hasPSSKey || EVP_PKEY_is_a(key, "RSA") == 1 ? .rsa : .edwards
        suite = SSL_CIPHER_get_name(SSL_get_pending_cipher(connection)).map { String(cString: $0) } ?? ""
    }

    // Never changed once made, and OpenSSL lets threads share them.
    private nonisolated(unsafe) static let phoneContext: OpaquePointer? = context(
        ciphers: phonesSuites.joined(separator: ":"), groups: "X25519:P-256:P-384")
    private nonisolated(unsafe) static let wideContext: OpaquePointer? = context(
        ciphers: "ECDHE:DHE:kRSA:!aNULL:!eNULL:!PSK:!aDSS", groups: "X25519:P-256:P-384:P-521")

    /// Every setting is stated, so that the machine's `openssl.cnf` can neither hide a weak chain nor slow the key
    /// exchange.
    private static func context(ciphers: String, groups: String) -> OpaquePointer? {
        guard let context = SSL_CTX_new_ex(pw_slim_context(), nil, TLS_client_method()) else { return nil }
        SSL_CTX_set_security_level(context, 0)
        SSL_CTX_set_cipher_list(context, ciphers)
        // Phones put SHA-256 first too, and most processors have instructions for it.
        SSL_CTX_set_ciphersuites(context, DeviceHello.suitesOfTLS13.joined(separator: ":"))
        _ = pw_set_groups(context, groups)
        pw_set_versions(context, TLS1_2_VERSION, TLS1_3_VERSION)
        pw_use_whole_handshakes(context)
        SSL_CTX_set_cert_verify_callback(
            context,
            { store, _ in
                let connection = X509_STORE_CTX_get_ex_data(store, SSL_get_ex_data_X509_STORE_CTX_idx())
                Handshake.owner(of: OpaquePointer(connection))?.keep(store)
                return 1
            }, nil)
        SSL_CTX_set_cert_cb(
            context,
            { connection, _ in
                // With RSA key transport the server signs nothing, so up to here it has proved nothing.
                let hasSigned = SSL_get_pending_cipher(connection).map(SSL_CIPHER_get_kx_nid) != NID_kx_rsa
                Handshake.owner(of: connection)?.wasAskedForCertificate = hasSigned
                return 1
            }, nil)
        return context
    }
}

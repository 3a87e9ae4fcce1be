import COpenSSL
import Model
import Support

/// Reads PEM as nginx, Apache and HAProxy do: with OpenSSL's own reader, which is stricter than pinwatch's and skips
/// a block that it does not recognise.
package enum ServerPEM {
    /// Why a server would not get exactly `certificates` from the file.
    package static func problem(loading certificates: [Certificate], from file: InputFile) -> InputError? {
        var loaded: [[UInt8]] = []
        let reason = withSource(file) { source in
            var noPassword: [CChar] = [0]
            while let certificate = (loaded.isEmpty ? PEM_read_bio_X509_AUX : PEM_read_bio_X509)(
                source, nil, nil, &noPassword)
            {
                loaded.append(derEncoding { i2d_X509(certificate, $0) })
                X509_free(certificate)
            }
            return pw_error_reason(ERR_peek_last_error()) == PEM_R_NO_START_LINE ? nil : lastReason()
        }
        if let reason { return InputError(file: file.name, "OpenSSL refuses it: \(reason).") }
        guard loaded.distinct != certificates.map(\.der) else { return nil }
        return InputError(
            file: file.name, "OpenSSL finds \(loaded.count) of its \(counted(certificates.count, "certificate")).")
    }

    package static func problem(loadingKeyFrom file: InputFile, password: String? = nil) -> InputError? {
        let isLoaded = withSource(file) { source in
            var secret = Array((password ?? "").utf8CString)
            return Handle(owning: PEM_read_bio_PrivateKey(source, nil, nil, &secret), release: EVP_PKEY_free) != nil
        }
        return isLoaded ? nil : InputError(file: file.name, "OpenSSL finds no private key in it.")
    }

    /// The file's unencrypted private key, written so that a server loads it.
    package static func rewrittenKey(in file: InputFile) throws(InputError) -> [UInt8] {
        let blocks =
            KeyMaterial.looksLikeDER(file) ? [] : try PEMBlock.all(in: Array(file.decoded.utf8), file: file.name)
        let der = blocks.first { $0.label.hasSuffix("PRIVATE KEY") }?.der ?? Base64.tolerant(file.decoded) ?? file.bytes
        guard
            let key = Handle(
                owning: decode(der[...]) { d2i_AutoPrivateKey(nil, $0, $1) }?.object, release: EVP_PKEY_free)
        else {
            throw InputError(file: file.name, "holds no private key that a server could load")
        }
        return Array(key.withPointer(PEMBlock.text(ofPrivateKey:)).utf8)
    }

    private static func lastReason() -> String {
        ERR_reason_error_string(ERR_peek_last_error()).map { String(cString: $0) } ?? "no reason given"
    }

    private static func withSource<Value>(_ file: InputFile, _ body: (OpaquePointer?) -> Value) -> Value {
        ERR_clear_error()
        defer { ERR_clear_error() }
        return withMemorySource(file.bytes, body)
    }
}

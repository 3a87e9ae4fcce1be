import COpenSSL
import Model
import PKI
import Support

/// A throw-away private key. Sendable because OpenSSL lets threads share a key that nobody changes.
package final class LabKey: @unchecked Sendable {
    let pointer: OpaquePointer

    package init(_ kind: PublicKey.Kind = .ec(curve: "P-256")) throws(Failure) {
        let made =
            switch kind {
            case .rsa(let bits): pw_generate_rsa(bits)
            case .ec(let curve): pw_generate_ec(curve)
            case .other(let name): pw_generate_named(name.uppercased())
            }
        guard let made else { throw .openSSL("make a \(kind) key") }
        pointer = made
    }

    deinit { EVP_PKEY_free(pointer) }

    package var pin: Pin { Pin(digest: Digest.sha256(derEncoding { i2d_PUBKEY(pointer, $0) })) }

    /// The private key as PKCS#8.
    package var pem: String { PEMBlock.text(ofPrivateKey: pointer) }
}

extension Failure {
    /// Drains OpenSSL's error queue into a failure to do `action`.
    static func openSSL(_ action: String) -> Failure {
        defer { ERR_clear_error() }
        let reason = ERR_reason_error_string(ERR_peek_last_error()).map { String(cString: $0) }
        return .system("OpenSSL could not \(action): \(reason ?? "no reason given")")
    }
}

import COpenSSL
import Model

/// A certificate's bytes, before any value is read from them.
package struct RawCertificate {
    package let der: [UInt8]
    package let fingerprint: Pin
    /// OpenSSL's parse of `der`, if a handshake has already paid for one.
    let handle: Handle?

    init(der: [UInt8], handle: Handle? = nil) {
        self.der = der
        fingerprint = Pin(digest: Digest.sha256(der))
        self.handle = handle
    }

    /// Takes a reference of its own to an `X509`.
    package init(sharing certificate: OpaquePointer) {
        self.init(
            der: derEncoding { i2d_X509(certificate, $0) },
            handle: X509_up_ref(certificate) == 1 ? Handle(owning: certificate, release: X509_free) : nil)
    }
}

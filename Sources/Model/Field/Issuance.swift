/// A certificate that a Certificate Transparency log has.
package struct Issuance: Sendable {
    package let key: Pin
    package let issuerName: String
    /// Nil if the source does not tell.
    package let issuerKey: Pin?

    package init(key: Pin, issuerName: String, issuerKey: Pin?) {
        self.key = key
        self.issuerName = issuerName
        self.issuerKey = issuerKey
    }
}

/// A PKCS#10 request: the key and the names that a certificate is wanted for.
package struct CertificateRequest: Sendable {
    package let key: PublicKey
    /// Its alternative names. With none, its common name, which a CA turns into one.
    package let hostNames: [String]

    package init(key: PublicKey, names: Certificate.Names) {
        self.key = key
        let alternatives = names.dns + names.addresses
        hostNames = alternatives.isEmpty ? [names.commonName?.lowercased()].compactMap(\.self) : alternatives
    }
}

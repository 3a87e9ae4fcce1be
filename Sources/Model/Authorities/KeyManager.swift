extension Certificate {
    /// The provider that holds this leaf's key, where the certificate itself shows it.
    /// Sources: Cloudflare's SSL reference, Fastly's TLS guides and the AWS Certificate Manager guide.
    package var keyManager: String? {
        let issuerNames = [
            "CN=Cloudflare TLS Issuing": "Cloudflare", "CN=Cloudflare Inc": "Cloudflare",
            "CN=Certainly Intermediate": "Fastly", "CN=Amazon RSA": "Amazon, unless it was issued by ACME",
            "CN=Amazon ECDSA": "Amazon, unless it was issued by ACME",
        ]
        if (names.dns + [names.commonName ?? ""]).contains(where: { $0.hasSuffix(".cloudflaressl.com") }) {
            return "Cloudflare"
        }
        return issuerNames.first { names.issuer.utf8.starts(with: $0.key.utf8) }?.value
    }
}

import Support

/// Where an ACME client will order its next certificate, by its settings.
package struct Ordering: Sendable {
    /// The directory, if it is not the one that the last certificate came from.
    package var otherDirectory: String?
    /// The directory, for a client that is not asked about renewal windows.
    package var onlyDirectory: String?
    /// The directories that it tries in turn when an order fails.
    package var fallbacks: [String] = []
    /// The name of the root at which the chain is to end.
    package var preferredChain: String?
    /// The setting that names the directory.
    package var place: Place?

    package init() {}
}

/// An ACME directory, as far as its URL tells.
package struct ACMEDirectory: Sendable {
    package let host: String

    package init(_ url: String) { host = url.split(separator: "/").dropFirst().first?.lowercased() ?? url }

    private static let authorities: KeyValuePairs<String, String> = [
        ".letsencrypt.org": "lets-encrypt", ".pki.goog": "google", ".zerossl.com": "zerossl", ".sectigo.com": "sectigo",
    ]

    /// The id of its CA's routes.
    package var authorityID: String? { ACMEDirectory.authorities.first { host.hasSuffix($0.key) }?.value }

    /// A public CA's service for tests, whose roots no device has.
    package var isStaging: Bool {
        authorityID != nil && (host.contains("staging") || host.contains("test"))
            || ["acme-try.ssl.com", "api.test4.buypass.no"].contains(host)
    }
}

/// A key that a certificate is about to be ordered for.
package struct RequestedKey: Sendable {
    package let key: PublicKey
    /// The endpoints that would serve it.
    package let endpoints: [Endpoint]
    /// The chain in use, if that is known.
    package let replaced: Chain?

    package init(_ key: PublicKey, for endpoints: [Endpoint], replacing replaced: Chain?) {
        self.key = key
        self.endpoints = endpoints
        self.replaced = replaced
    }
}

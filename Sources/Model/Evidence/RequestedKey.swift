/// A key that a certificate is about to be ordered for.
package struct RequestedKey: Sendable {
    package let key: PublicKey
    /// Empty if the request leaves them to the CA.
    package let names: [String]
    /// The endpoints that would serve it.
    package let endpoints: [Endpoint]
    /// The chain in use, if that is known.
    package let replaced: Chain?
    /// Where the releases' packages hold the endpoints' keys, and why some of those keys are not known.
    package var files: EndpointFiles = EndpointFiles()

    /// A key of the same type that nobody has seen, as it would follow if the key of `inUse` were lost.
    package init(madeUpAfter inUse: Chain, for endpoints: [Endpoint]) {
        key = PublicKey(kind: inUse.leaf.key.kind, madeUpFrom: inUse.leaf.pin)
        names = []
        self.endpoints = endpoints
        replaced = inUse
    }

    package init(_ request: CertificateRequest, for endpoints: [Endpoint], replacing replaced: Chain?) {
        key = request.key
        names = request.hostNames
        self.endpoints = endpoints
        self.replaced = replaced
    }
}

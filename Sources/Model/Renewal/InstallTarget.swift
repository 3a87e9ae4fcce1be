/// Where the hook keeps a pair for a server, and in which form.
package struct InstallTarget: Hashable, Sendable {
    package enum Format: String, CaseIterable, Sendable {
        /// `fullchain.pem` and `privkey.pem`.
        case pair
        /// One PEM file with the chain and the key, as HAProxy reads it.
        case combined
        case pkcs12
    }

    package let path: String
    package let format: Format
    /// The only type of certificate that goes there.
    package var keyType: Endpoint.KeyType?
    /// `path` is the one file that the server reads, and no folder.
    package var isFile: Bool = false

    package init(_ path: String, format: Format = .pair) {
        self.path = path
        self.format = format
    }

    package func takes(_ leaf: Certificate) -> Bool {
        keyType.map { $0.usualKind.family == leaf.key.kind.family } ?? true
    }
}

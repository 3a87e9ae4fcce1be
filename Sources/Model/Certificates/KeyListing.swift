/// The keys found in one file, or served by one address.
package struct KeyListing: Sendable {
    package enum Role: String, Sendable {
        case leaf, intermediate, root, request
        case publicKey = "public-key"
        case privateKey = "private-key"
    }

    package struct Entry: Sendable {
        package let key: PublicKey
        package let role: Role
        package let certificate: Certificate?
        /// For a live host: whether it is on a valid path. A pin for one that is not matches nothing.
        package var isOnPath: Bool?
        package var isServed: Bool?
        /// For a live host that some device takes: those of them whose path lacks this key.
        package var missingOn: [Device]?

        package init(_ key: PublicKey, role: Role) {
            self.key = key
            self.role = role
            self.certificate = nil
        }

        package init(_ certificate: Certificate) {
            self.key = certificate.key
            self.role =
                !certificate.traits.contains(.authority) ? .leaf : certificate.isSelfSigned ? .root : .intermediate
            self.certificate = certificate
        }
    }

    package let source: String
    package let entries: [Entry]
    /// The hosts that the keys are for, as far as the source tells.
    package let hosts: [String]
    package var addresses: [String] = []
    /// Why no client would get as far as the pins.
    package var fault: String?
    /// For a live host: the devices that were tried, and those of them that do not take the chain at all.
    package var devices: [Device] = []
    package var failingDevices: [Device] = []

    package init(source: String, entries: [Entry], hosts: [String]) {
        self.source = source
        self.entries = entries
        self.hosts = hosts
    }
}

import Model

/// What the state file remembers of one endpoint.
package struct EndpointHistory: Sendable {
    package let memory: ChainMemory
    /// Changes that warn, and that nobody has acknowledged.
    package let openChanges: [Finding]
    /// The fingerprints of the certificates that pinwatch's own actions have put in service.
    package var ownCertificates: [String] = []
    /// Another run has looked at the endpoint since this one began, so this one closes no change.
    package var isLookOutdated: Bool = false

    package init(memory: ChainMemory, openChanges: [Finding]) {
        self.memory = memory
        self.openChanges = openChanges
    }
}

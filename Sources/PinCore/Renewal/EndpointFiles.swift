/// What is on disk for one endpoint.
package struct EndpointFiles: Sendable {
    package var lineages: [Lineage] = []
    /// The newest chain of each lineage, by its leaf.
    package var issued: [Certificate: Chain] = [:]
    /// The copy that the hook guards.
    package var installed: (folder: String, chain: Chain, key: KeyFile?)?
    /// Private keys of earlier and present certificates, newest first.
    package var archivedKeys: [KeyFile] = []
    /// A renewal has only just happened, and the server is still given time to take it up.
    package var isSettling: Bool = false

    package init() {}
}

/// What the hook did with a renewed certificate.
package struct HookDecision: Sendable {
    package enum Action: String, Sendable {
        /// It is safe, and there was no folder to install it to.
        case passed
        case installed
        case heldBack = "held-back"
        /// It is unsafe, and nothing keeps it from the server.
        case notStopped = "not-stopped"
        /// The reload failed.
        case rolledBack = "rolled-back"
        /// The certificate in the folder shares no name with it, or is of another lineage.
        case unrelated
        /// The files could not be written.
        case failed
    }

    package let name: String
    package let key: Pin
    /// Nil if there was nothing to compare with.
    package let keepsKey: Bool?
    package let folder: String?
    package var action: Action = .passed
    package var isForced: Bool = false
    /// The key of the pair that is back in the ACME client's files.
    package var putBack: Pin?

    package init(name: String, key: Pin, keepsKey: Bool?, folder: String?) {
        self.name = name
        self.key = key
        self.keepsKey = keepsKey
        self.folder = folder
    }
}

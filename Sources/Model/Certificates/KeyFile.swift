import FoundationEssentials

/// A key on disk. Only its public half is kept.
package struct KeyFile: Hashable, Sendable {
    package let path: String
    package let key: PublicKey
    package let isPrivate: Bool

    /// When its file was last written, where that was looked at.
    package var written: Date?

    package init(path: String, key: PublicKey, isPrivate: Bool) {
        self.path = path
        self.key = key
        self.isPrivate = isPrivate
    }
}

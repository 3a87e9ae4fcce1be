/// A key on disk. Only its public half is kept.
package struct KeyFile: Hashable, Sendable {
    package let path: String
    package let key: PublicKey
    package let isPrivate: Bool

    package init(path: String, key: PublicKey, isPrivate: Bool) {
        self.path = path
        self.key = key
        self.isPrivate = isPrivate
    }
}

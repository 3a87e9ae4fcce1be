/// The key that a coming certificate has.
package enum LeafKey: Equatable, Sendable {
    case same
    case key(PublicKey)
    /// One that nobody can have pinned.
    case fresh
}

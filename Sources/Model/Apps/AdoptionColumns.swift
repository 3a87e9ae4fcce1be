/// The columns that the config names. The others are told by their headings.
package struct AdoptionColumns: Hashable, Sendable {
    package var version: String?
    package var users: String?
    package var date: String?
    /// The versions are those of the system, and not of the app.
    package let isBySystem: Bool

    package init(isBySystem: Bool = false) { self.isBySystem = isBySystem }
}

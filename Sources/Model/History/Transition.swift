/// What a change went from and to: pins, or for a renewal the certificates' last days.
package struct Transition: Codable, Sendable {
    package let old: String
    package let new: String

    package init(old: String, new: String) {
        self.old = old
        self.new = new
    }
}

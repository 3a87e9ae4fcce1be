import Support

/// Named values with the places where they are set. A later one wins.
package struct Settings: Sendable {
    package private(set) var values: [String: (text: String, place: Place)] = [:]
    /// The last place that runs code which was not seen, and the names that were set after it.
    private var unseen: (place: Place, setSince: Set<String>)?

    package init() {}

    package subscript(name: String) -> String? { values[name]?.text }
    package func place(of name: String) -> Place? { values[name]?.place }

    package mutating func set(_ name: String, to text: String, at place: Place) {
        values[name] = (text, place)
        unseen?.setSince.insert(name)
    }

    package mutating func noteUnseenCode(at place: Place) { unseen = (place, []) }

    /// Where code that was not seen has the last word on `name`.
    func unseenCode(after name: String) -> Place? {
        unseen.flatMap { $0.setSince.contains(name) ? nil : $0.place }
    }
}

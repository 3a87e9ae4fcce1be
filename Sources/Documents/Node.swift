import Support

/// A value in a YAML, JSON or property list file, with the place where it is written.
package struct Node: Sendable {
    package struct Entry: Sendable {
        package let key: String
        package let place: Place
        package let value: Node

        package init(key: String, place: Place, value: Node) {
            self.key = key
            self.place = place
            self.value = value
        }
    }

    package enum Value: Sendable {
        case null
        /// Any YAML or JSON scalar, as written, so that version 4.10 stays 4.10; or a property list's string.
        case text(String)
        case boolean(Bool)
        case number(Double)
        /// A property list's date or data, or something in code that cannot be worked out.
        case opaque
        case list([Node])
        case map([Entry])
    }

    package let value: Value
    package let place: Place

    package var text: String? { if case .text(let text) = value { text } else { nil } }
    package var list: [Node]? { if case .list(let items) = value { items } else { nil } }
    package var entries: [Entry]? { if case .map(let entries) = value { entries } else { nil } }
    package var isNull: Bool { if case .null = value { true } else { false } }

    /// The value of `key`, unless it is absent or null.
    package subscript(key: String) -> Node? {
        entries?.last { $0.key == key }.flatMap { $0.value.isNull ? nil : $0.value }
    }

    package func error(_ cause: String) -> InputError { InputError(place, cause) }
}

extension Node {
    package init(_ value: Value, at place: Place) { self.init(value: value, place: place) }

    /// A mapping with `key` set to `text`.
    package func setting(_ key: String, to text: String) -> Node { setting(key, to: Node(.text(text), at: place)) }

    package func setting(_ key: String, to node: Node) -> Node {
        Node(.map((entries ?? []).filter { $0.key != key } + [Entry(key: key, place: place, value: node)]), at: place)
    }

    /// The same values, all in another place.
    package func placed(at other: Place) -> Node {
        switch value {
        case .list(let items): Node(.list(items.map { $0.placed(at: other) }), at: other)
        case .map(let entries):
            Node(.map(entries.map { Entry(key: $0.key, place: other, value: $0.value.placed(at: other)) }), at: other)
        default: Node(value, at: other)
        }
    }
}

let tooDeep: String = "is nested deeper than the limit of \(Limits.nesting)"
let tooMany: String = "holds more than the limit of \(Limits.documentValues) values"

extension Node {
    /// Only a real boolean is true, as App Transport Security reads it.
    package var isTrue: Bool { if case .boolean(true) = value { true } else { false } }
}

import PinCore

/// A mapping whose keys are all known, for files that pinwatch itself defines.
package struct Fields {
    package let node: Node
    private let what: String

    /// `what` names the mapping in messages: "a release".
    package init(_ node: Node, of what: String, keys: [String]) throws(InputError) {
        guard let entries = node.entries else { throw node.error("\(what) must be a mapping of keys to values") }
        for entry in entries where !keys.contains(entry.key) {
            let hint = nearestSpelling(of: entry.key, among: keys).map { "did you mean \"\($0)\"?" }
            throw InputError(
                entry.place,
                "unknown key \(entry.key.quoted) in \(what); \(hint ?? "the keys are " + keys.joined(separator: ", "))")
        }
        self.node = node
        self.what = what
    }

    package subscript(key: String) -> Node? { node[key] }

    package func required(_ key: String) throws(InputError) -> Node {
        guard let value = node[key] else { throw node.error("\(what) needs `\(key)`") }
        return value
    }

    package func requiredText(_ key: String) throws(InputError) -> String { try required(key).scalar(key) }
    package func text(_ key: String) throws(InputError) -> String? { try node[key]?.scalar(key) }

    /// A list's items. One value alone counts as a list of one.
    package func items(_ key: String) -> [Node] { node[key].map { $0.list ?? [$0] } ?? [] }

    package func texts(_ key: String) throws(InputError) -> [String] {
        try items(key).map { item throws(InputError) in try item.scalar(key) }
    }

    /// The value of `key` as `read` takes it. `expected` completes "must be ...".
    package func value<Value>(_ key: String, _ expected: String, _ read: (String) -> Value?) throws(InputError)
        -> Value?
    {
        try node[key]?.value(key, expected, read)
    }

    package func flag(_ key: String) throws(InputError) -> Bool? {
        let words = ["true": true, "yes": true, "on": true, "false": false, "no": false, "off": false]
        return try value(key, "true or false") { words[$0.lowercased()] }
    }

    package func choice<Choice: CaseIterable & RawRepresentable<String>>(_ key: String) throws(InputError) -> Choice? {
        try node[key]?.choice(key)
    }

    package func day(_ key: String) throws(InputError) -> Day? {
        try value(key, "a date such as 2027-03-01") { Day($0) }
    }

    package func span(_ key: String) throws(InputError) -> Double? {
        try value(key, "a time span such as 30s, 5m or 12h", Double.init(span:))
    }

    package func percent(_ key: String) throws(InputError) -> Double? {
        try value(key, "a percentage from 0 to 100") { text in
            Double((text.hasSuffix("%") ? text.dropLast() : text[...]).trimmed).flatMap {
                (0...100).contains($0) ? $0 : nil
            }
        }
    }
}

extension Node {
    /// The text of a single value that is not blank. `key` names it in messages.
    package func scalar(_ key: String) throws(InputError) -> String {
        guard let text, !text.trimmed.isEmpty else { throw error("`\(key)` must be a single value that is not empty") }
        return text
    }

    package func value<Value>(_ key: String, _ expected: String, _ read: (String) -> Value?) throws(InputError) -> Value
    {
        let text = try scalar(key).trimmed
        guard let value = read(text) else { throw error("`\(key)` must be \(expected), not \(text.quoted)") }
        return value
    }

    package func choice<Choice: CaseIterable & RawRepresentable<String>>(_ key: String) throws(InputError) -> Choice {
        let names = Choice.allCases.map(\.rawValue)
        let text = try scalar(key).trimmed
        if let choice = Choice(rawValue: text.lowercased()) { return choice }
        let hint = nearestSpelling(of: text, among: names).map { "did you mean \"\($0)\"?" }
        throw error("unknown `\(key)` \(text.quoted); \(hint ?? "give " + listed(names, limit: 10, joiner: "or"))")
    }
}

import Support

/// A mapping whose keys are all known, for files that pinwatch itself defines.
package struct Fields {
    package let node: Node
    private let what: String

    /// `what` names the mapping in messages: "a release".
    package init(_ node: Node, of what: String, keys: [String]) throws(InputError) {
        guard let entries = node.entries else { throw node.error("\(what) must be a mapping of keys to values") }
        if let entry = entries.first(where: { !keys.contains($0.key) }) {
            throw InputError(entry.place, Fields.describe(unknown: entry, in: what, among: keys))
        }
        self.node = node
        self.what = what
    }

    /// A slip beside a secret makes it part of a key, so only what looks like a key is quoted.
    private static func describe(unknown entry: Node.Entry, in what: String, among keys: [String]) -> String {
        if let key = keys.first(where: { entry.key.hasPrefix($0 + ":") }) {
            return "`\(key):` needs a space after its colon"
        }
        if let near = nearestSpelling(of: entry.key, among: keys) {
            return "unknown key \(entry.key.quoted) in \(what); did you mean \"\(near)\"?"
        }
        let name = entry.key.isPlainWord && !entry.value.isNull ? " " + entry.key.quoted : ""
        return "unknown key\(name) in \(what); the keys are \(keys.joined(separator: ", "))"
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

    package func percent(_ key: String) throws(InputError) -> Double? { try node[key]?.percent(key) }
}

extension Node {
    package func percent(_ key: String) throws(InputError) -> Double {
        try value(key, "a percentage from 0 to 100") { text in
            Double((text.hasSuffix("%") ? text.dropLast() : text[...]).trimmed).flatMap {
                (0...100).contains($0) ? $0 : nil
            }
        }
    }

    /// The text of a single value that is not blank. `key` names it in messages.
    package func scalar(_ key: String) throws(InputError) -> String {
        guard let text, !text.trimmed.isEmpty else { throw error("`\(key)` must be a single value that is not empty") }
        return text
    }

    package func value<Value>(_ key: String, _ expected: String, _ read: (String) -> Value?) throws(InputError) -> Value
    {
        let text = try scalar(key).trimmed
        guard let value = read(text) else { throw error("`\(key)` must be \(expected)") }
        return value
    }

    package func choice<Choice: CaseIterable & RawRepresentable<String>>(_ key: String) throws(InputError) -> Choice {
        try choice(key, among: Array(Choice.allCases), named: \.rawValue)
    }

    package func choice<Choice>(_ key: String, among choices: [Choice], named name: (Choice) -> String)
        throws(InputError) -> Choice
    {
        let text = try scalar(key).trimmed
        if let choice = choices.first(where: { name($0) == text.lowercased() }) { return choice }
        let names = choices.map(name)
        if let near = nearestSpelling(of: text, among: names) {
            throw error("unknown `\(key)` \(text.quoted); did you mean \"\(near)\"?")
        }
        throw error(
            "unknown `\(key)`\(text.isPlainWord ? " " + text.quoted : ""); give \(listed(names, limit: 10, joiner: "or"))"
        )
    }
}

extension String {
    /// A short word in lower case, as keys and choices are and secrets are not.
    var isPlainWord: Bool { count <= 20 && allSatisfy { $0.isLowercase || $0 == "_" || $0 == "-" } }
}

/// "a", "a and b", "a, b and c"; past `limit`, "a, b and 7 more".
package func listed(_ items: [String], limit: Int = 5, joiner: String = "and") -> String {
    let shown = items.count > limit ? items.prefix(limit) + ["\(items.count - limit) more"] : items
    guard shown.count > 1, let last = shown.last else { return shown.joined() }
    return shown.dropLast().joined(separator: ", ") + " \(joiner) " + last
}

/// "1 host", "2 hosts".
package func counted(_ count: Int, _ noun: String, _ plural: String? = nil) -> String {
    "\(count) \(count == 1 ? noun : plural ?? noun + "s")"
}

/// A number to at most three decimals, with no trailing ".0".
package func plainNumber(_ value: Double) -> String {
    let rounded = (value * 1000).rounded() / 1000
    return Int(exactly: rounded).map(String.init) ?? String(rounded)
}

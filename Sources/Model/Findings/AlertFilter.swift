import Support

/// Which findings a channel takes.
package struct AlertFilter: Sendable {
    package let channel: String
    package var minSeverity: Severity = .warning
    /// For `owner`, `app`, `code`, `host` or `state`, the values that pass. Every key must be met.
    package var match: [String: [String]] = [:]
    /// Seconds between reminders; nil for none.
    package var reminder: Double? = .day

    package static let matchKeys: [String] = ["owner", "app", "code", "host", "state"]

    package init(channel: String) { self.channel = channel }
}

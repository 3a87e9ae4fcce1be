/// Which findings a channel takes.
package struct AlertFilter: Sendable {
    package let channel: String
    package var minSeverity: Severity = .warning
    /// For `owner`, `app`, `code` or `host`, the values that pass. Every key must be met.
    package var match: [String: [String]] = [:]
    /// Seconds between reminders; nil for none.
    package var reminder: Double? = .day

    package static let matchKeys: [String] = ["owner", "app", "code", "host"]

    package init(channel: String) { self.channel = channel }

    /// A finding about a whole host names no app and hits them all, and one about the monitor hits everyone.
    package func takes(_ finding: Finding) -> Bool {
        guard finding.severity >= minSeverity, finding.waiver == nil else { return false }
        let isGeneral = finding.code == .massFailure || finding.code == .monitorBehind
        return match.allSatisfy { key, wanted in
            switch key {
            case "owner": isGeneral || finding.owner.map(wanted.contains) == true
            case "host": isGeneral || finding.host.map(wanted.contains) == true
            case "app": finding.audience.map { wanted.contains($0.app) } ?? true
            default: wanted.contains(finding.code.rawValue)
            }
        }
    }
}

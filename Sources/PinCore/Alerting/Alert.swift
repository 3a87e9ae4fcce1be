import FoundationEssentials

/// One message for one channel. It is stored in the outbox as JSON, so its members are part of the state format.
package struct Alert: Codable, Sendable {
    package enum Kind: String, Codable, Sendable { case firing, resolved }

    /// The same on every attempt to deliver it.
    package let id: String
    package let kind: Kind
    package let time: Date
    /// Gravest first, never empty.
    package let findings: [Finding]
    package var isReminder: Bool = false
    /// The causes, among these findings', that other findings still keep open.
    package var stillOpen: Set<String> = []

    package init(_ kind: Kind, _ findings: [Finding], at time: Date) {
        id = "msg_" + UUID().uuidString.lowercased().filter { $0 != "-" }
        self.kind = kind
        self.time = time
        self.findings = findings.gravestFirst
    }
}

/// Which findings a channel takes.
package struct Route: Sendable {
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

/// The findings of one look at one thing, such as an endpoint. An earlier finding that it lacks has ended,
/// unless the look could not have seen it.
package struct Look: Sendable {
    package let scope: String
    package let findings: [Finding]
    package let isBlindTo: @Sendable (Finding) -> Bool

    package static let fleetScope: String = "fleet"
    package static let monitorScope: String = "monitor"
    package static let hookPrefix: String = "hook "

    package init(scope: String, findings: [Finding], isBlindTo: @escaping @Sendable (Finding) -> Bool = { _ in false })
    {
        self.scope = scope
        self.findings = findings
        self.isBlindTo = isBlindTo
    }
}

extension Assessment {
    /// A lockout has not ended just because its server stopped answering, or its app file stopped parsing.
    /// During a mass failure, that one finding speaks for the endpoints' own.
    package func look(_ findings: [Finding], duringMassFailure isMass: Bool) -> Look {
        let failed = Set(observations.map(\.observation).filter { $0.error != nil }.map(\.address))
        let open = Set(sightings.flatMap(\.verdicts).filter { $0.outcome == .unknown }.map(\.audience.name))
        let sawNothing = sightings.isEmpty
        let muted: Set<FindingCode> = isMass ? [.unreachable, .invalidChain, .incompleteChain] : []
        return Look(scope: endpoint.name.description, findings: findings.filter { !muted.contains($0.code) }) {
            finding in
            if muted.contains(finding.code) { return true }
            guard finding.code != .unreachable, finding.change == nil else { return false }
            return sawNothing || finding.addresses.contains(where: failed.contains)
                || (failed.contains(nil) && !finding.addresses.isEmpty)
                || (finding.code == .lockout && finding.audience.map { open.contains($0.name) } == true)
        }
    }
}

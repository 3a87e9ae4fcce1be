import Support

/// Findings with one cause, as people are told of them.
package struct FindingGroup: Sendable {
    /// Never empty.
    package let findings: [Finding]

    package init(findings: [Finding]) { self.findings = findings }

    package static func groups(of findings: [Finding]) -> [FindingGroup] {
        findings.grouped { [$0.code.rawValue, $0.severity.rawValue, $0.cause] }.map(FindingGroup.init)
    }

    package var first: Finding { findings[0] }
    package var releases: [ReleaseInfo] { findings.compactMap(\.release).joinedByRelease }
    package var hosts: [String] { findings.compactMap(\.hostLabel).distinct }
    package var addresses: [String] { findings.flatMap(\.addresses).distinct }
    package var machines: [String] { findings.compactMap(\.machine).distinct }
    package var places: [Place] { findings.compactMap(\.place).distinct }
    package var details: [String] { findings.compactMap(\.detail).distinct }
    package var fixes: [String] { findings.map(\.fix).distinct }

    /// Whether the headline already names every release and host.
    package var isLockout: Bool { first.code == .lockout || first.code == .lockoutAccepted }

    package var headline: String {
        guard isLockout else { return first.headline }
        let isLive = !addresses.isEmpty && releases.contains { $0.status != .upcoming }
        return lockoutHeadline(releases, hosts: hosts, isLive: isLive)
    }
}

/// The headline of a lockout is who, and what percent.
package func lockoutHeadline(_ releases: [ReleaseInfo], hosts: [String], isLive: Bool) -> String {
    let verb = isLive ? (releases.count == 1 ? "is" : "are") : "would be"
    return "\(ReleaseInfo.title(of: releases)) \(verb) locked out of \(listed(hosts, limit: 3))."
}

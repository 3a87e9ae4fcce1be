import Checks
import Model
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
    package var releases: [ReleaseInfo] { findings.releases }
    package var hosts: [String] { findings.compactMap(\.hostLabel).distinct }
    package var addresses: [String] { findings.flatMap(\.addresses).distinct }
    package var machines: [String] { findings.compactMap(\.machine).distinct }
    package var places: [Place] { findings.compactMap(\.place).distinct }
    package var details: [String] { findings.compactMap(\.detail).distinct }
    package var fixes: [String] { withOwnRemedy.map(\.fix).distinct }

    /// A rollback mends every host of a certificate, so of those that put back the same file the first stands for all.
    package var withOwnRemedy: [Finding] {
        guard findings.contains(where: { $0.command != first.command }) else { return findings }
        return findings.distinct { finding -> [String?] in
            guard let command = finding.command, command.hasPrefix("pinwatch rollback "), finding.fix.contains(command)
            else { return [finding.command, finding.fix] }
            return [finding.machine, finding.fix.replacing(command, with: "")]
        }
    }

    package var headlineAndDetail: String { ([headline] + details.prefix(1)).joined(separator: " ") }

    /// Whether the headline already names every release and host.
    package var isLockout: Bool { first.code == .lockout || first.code == .lockoutAccepted }

    package var headline: String {
        guard isLockout, findings.count > 1 || first.group == nil else { return first.headline }
        let releases = releases
        let isLive = !addresses.isEmpty && releases.contains { $0.status != .upcoming }
        return lockoutHeadline(
            ReleaseInfo.title(of: releases), isPlural: releases.count != 1, hosts: hosts, isLive: isLive)
    }
}

/// The headline of a lockout is who, and what percent.
func lockoutHeadline(_ users: String, isPlural: Bool, hosts: [String], isLive: Bool) -> String {
    "\(users) \(isLive ? isPlural ? "are" : "is" : "would be") locked out of \(listed(hosts, limit: 3))."
}

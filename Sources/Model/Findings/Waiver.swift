import FoundationEssentials
import Support

/// A finding that the team has decided to live with.
package struct Waiver: Codable, Sendable {
    package let code: FindingCode
    package let reason: String
    package var host: String?
    package var app: String?
    package var release: String?
    /// The last day on which it holds.
    package var until: Day?

    package init(code: FindingCode, reason: String) {
        self.code = code
        self.reason = reason
    }

    package func covers(_ finding: Finding, at time: Date) -> Bool {
        code == finding.code && until.map { time < $0.end } ?? true && (host == nil || host == finding.host)
            && (app == nil || app == finding.release?.app) && (release == nil || release == finding.release?.version)
    }
}

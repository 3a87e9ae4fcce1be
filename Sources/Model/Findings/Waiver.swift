import FoundationEssentials
import Support

/// A finding that the team has decided to live with.
package struct Waiver: Codable, Equatable, Sendable {
    package let code: FindingCode
    package let reason: String
    package var host: String?
    package var app: String?
    package var release: String?
    /// The last day on which it holds.
    package var until: Day?

    /// Who decided it.
    package var person: String?

    package init(code: FindingCode, reason: String) {
        self.code = code
        self.reason = reason
    }

    /// What it covers, as in `no-backup-pin at api.example.com for shop 4.1, until 2027-03-01`.
    package var title: String {
        let users = [app, release].compactMap(\.self).joined(separator: " ")
        return code.rawValue + (host.map { " at " + $0 } ?? "") + (users.isEmpty ? "" : " for " + users)
            + (until.map { ", until \($0)" } ?? "")
    }

    /// The record of its being added to the config, or removed.
    package func entry(_ what: String, at time: Date) -> HistoryEntry {
        var entry = HistoryEntry(time: time, kind: .waiver, code: what, host: host, port: nil, message: title)
        entry.person = person
        entry.reason = reason
        return entry
    }

    package func covers(_ code: FindingCode, host: String? = nil, release: ReleaseInfo?, at time: Date) -> Bool {
        self.code == code && until.map { time < $0.end } ?? true && (self.host == nil || self.host == host)
            && (app == nil || app == release?.app) && (self.release == nil || self.release == release?.version)
    }
}

import Support

/// Names one release of one app, with its share of that app's users.
package struct ReleaseInfo: Codable, Hashable, Sendable {
    package enum Status: String, Codable, CaseIterable, Sendable { case upcoming, live, retired }
    package let app: String
    package let version: String
    /// Percent of the app's users. Nil is unknown, never 0.
    package let share: Double?
    package let status: Status

    /// The version of an app that lists no releases.
    package static let soleVersion: String = "current"

    package init(app: String, version: String, share: Double? = nil, status: Status = .live) {
        self.app = app
        self.version = version
        self.share = share
        self.status = status
    }

    /// Whether both name one release, whatever its share and status are now.
    package func isSameRelease(as other: ReleaseInfo) -> Bool { app == other.app && version == other.version }

    package var name: String { version == app || version == ReleaseInfo.soleVersion ? app : "\(app) \(version)" }

    /// `shop-ios 4.1 (20% of users)`.
    package var title: String { ReleaseInfo.title(of: [self]) }

    /// Names releases app by app, since shares of different apps are never added.
    package static func title(of all: [ReleaseInfo]) -> String {
        let apps = all.distinct.grouped(by: \.app).map { releases -> String in
            let names = releases.count == 1 ? releases[0].name : "\(releases[0].app) \(listed(releases.map(\.version)))"
            let shares = releases.compactMap(\.share)
            if shares.isEmpty {
                let statuses = releases.map(\.status).distinct
                return
                    "\(names) (\(statuses == [.upcoming] || statuses == [.retired] ? statuses[0].rawValue : "share unknown"))"
            }
            let isPartial = releases.contains { $0.share == nil && $0.status == .live }
            return "\(names) (\(isPartial ? "at least " : "")\(plainNumber(shares.reduce(0, +)))% of users)"
        }
        return listed(apps, limit: 8)
    }
}

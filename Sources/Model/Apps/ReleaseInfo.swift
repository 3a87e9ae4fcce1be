import Support

/// Names one release of one app, with its share of that app's users.
package struct ReleaseInfo: Codable, Hashable, Sendable {
    package enum Status: String, Codable, CaseIterable, Sendable { case upcoming, live, retired }
    /// Where a release stands among its app's, in the order of their versions.
    package struct Position: Codable, Sendable {
        let index: Int
        let count: Int
        /// No other release of the app is live.
        let isAlone: Bool?

        package init(_ index: Int, of count: Int, isAlone: Bool = false) {
            self.isAlone = isAlone
            self.index = index
            self.count = count
        }
    }

    package let app: String
    package let version: String
    /// Percent of the app's users. Nil is unknown, never 0.
    package let share: Double?
    package let status: Status
    /// Only for wording. It takes no part in comparisons.
    package var position: Position?
    /// Set if it stands only for the users on some devices. `share` is then theirs.
    package internal(set) var part: DevicePart?

    /// The version of an app that lists no releases.
    package static let soleVersion: String = "current"

    package init(app: String, version: String, share: Double? = nil, status: Status = .live) {
        self.app = app
        self.version = version
        self.share = share
        self.status = status
    }

    package static func == (left: ReleaseInfo, right: ReleaseInfo) -> Bool {
        left.isSameRelease(as: right) && left.share == right.share && left.status == right.status
            && left.part == right.part
    }

    package func hash(into hasher: inout Hasher) {
        hasher.combine(app)
        hasher.combine(version)
    }

    /// Whether both name one release, whatever its share and status are now.
    package func isSameRelease(as other: ReleaseInfo) -> Bool { app == other.app && version == other.version }

    /// The share that its devices divide. The only live release of an app has all of its users.
    package var shareOfDevices: Double? { share ?? (status == .live && position?.isAlone == true ? 100 : nil) }

    package var name: String { version == app || version == ReleaseInfo.soleVersion ? app : "\(app) \(version)" }

    /// `shop-ios 4.1 (20% of users)`.
    package var title: String { ReleaseInfo.title(of: [self]) }

    /// Names releases app by app, since shares of different apps are never added.
    package static func title(of all: [ReleaseInfo]) -> String {
        let apps = all.joinedByRelease.grouped(by: \.app).map { releases -> String in
            let names = releases.grouped { $0.part?.title }.map { alike in
                (alike.count == 1 ? alike[0].name : "\(alike[0].app) \(listed(ranges(of: alike)))")
                    + (alike[0].part.map { " on " + $0.title } ?? "")
            }.joined(separator: "; ")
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

    /// The releases of one app, without its name: `4.1 to 4.6; 5.0 on Android 7`.
    package static func versions(of releases: [ReleaseInfo]) -> String {
        releases.grouped { $0.part?.title }.map { alike in
            let names =
                alike.count == 1 && alike[0].name == alike[0].app
                ? "its only release" : listed(ranges(of: alike), limit: 8)
            return names + (alike[0].part.map { " on " + $0.title } ?? "")
        }.joined(separator: "; ")
    }

    /// Whether these releases of one app have all of its users.
    package static func haveAllUsers(_ releases: [ReleaseInfo]) -> Bool {
        let shares = releases.compactMap(\.share)
        let almostAll = 99.95
        guard shares.isEmpty else { return shares.reduce(0, +) >= almostAll }
        return releases.count == releases.first?.position?.count && releases.allSatisfy { $0.part == nil }
    }

    /// The versions in order. Three or more with no other release between them are one range.
    private static func ranges(of releases: [ReleaseInfo]) -> [String] {
        var runs: [[ReleaseInfo]] = []
        for release in releases.sorted(by: { isOlder($0.version, than: $1.version) }) {
            if let before = runs.last?.last?.position, release.position?.index == before.index + 1 {
                runs[runs.count - 1].append(release)
            } else {
                runs.append([release])
            }
        }
        return runs.flatMap { $0.count < 3 ? $0.map(\.version) : ["\($0[0].version) to \($0[$0.count - 1].version)"] }
    }
}

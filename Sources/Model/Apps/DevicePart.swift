import Support

/// Those of a release's users who are on some of its devices.
package struct DevicePart: Codable, Hashable, Sendable {
    /// In order. Each share is a percent of the app's users.
    package let members: [DeviceShare]
    /// How many members the whole release has. Nil if that is not known; its parts then never join into the whole.
    let countOfAll: Int?
    /// The whole release's share of the app's users.
    package let wholeShare: Double?

    package init(_ members: [DeviceShare], of countOfAll: Int?, wholeShare: Double?) {
        self.members = members
        self.countOfAll = countOfAll
        self.wholeShare = wholeShare
    }

    package var devices: [Device] { members.compactMap(\.device) }

    /// `Android 8.0 to 13`.
    package var title: String {
        let named = devices
        let parts: [String?] = [named.isEmpty ? nil : named.title, named.count < members.count ? "other devices" : nil]
        return parts.compactMap(\.self).joined(separator: " and ")
    }
}

extension ReleaseInfo {
    /// The same release with only the users of `part`.
    package func limited(to part: DevicePart) -> ReleaseInfo {
        let shares = part.members.compactMap(\.share)
        let sum = (shares.reduce(0, +) * 1e9).rounded() / 1e9
        var info = ReleaseInfo(
            app: app, version: version, share: shares.count == part.members.count ? sum : nil, status: status)
        info.position = position
        info.part = part
        return info
    }

    /// The release with all of its users.
    package var whole: ReleaseInfo {
        guard let part else { return self }
        var info = ReleaseInfo(app: app, version: version, share: part.wholeShare, status: status)
        info.position = position
        return info
    }

    /// Whether all the users of `other` are among its own.
    package func includes(_ other: ReleaseInfo) -> Bool {
        guard isSameRelease(as: other), let part else { return isSameRelease(as: other) }
        return other.part?.members.allSatisfy(part.members.contains) == true
    }
}

extension Sequence<ReleaseInfo> {
    /// One for each release, with the users of all its parts. Parts that make up the whole release give the release.
    package var joinedByRelease: [ReleaseInfo] {
        grouped { [$0.app, $0.version] }.map { same in
            let parts = same.compactMap(\.part)
            guard parts.count == same.count else { return same[0].whole }
            let members = parts.flatMap(\.members).distinct(by: \.device).inOrder
            let joined = same[0].limited(
                to: DevicePart(members, of: parts[0].countOfAll, wholeShare: parts[0].wholeShare))
            return members.count == parts[0].countOfAll ? joined.whole : joined
        }
    }
}

import Support

/// A version of a system, with the percent of a release's users who have it.
package struct DeviceShare: Codable, Hashable, Sendable {
    /// Nil stands for the users that the declared shares leave over.
    package let device: Device?
    /// Nil is unknown, never 0.
    package let share: Double?

    package init(_ device: Device?, share: Double? = nil) {
        self.device = device
        self.share = share
    }
}

/// What a build says of the systems that it runs on.
package struct BuildTarget: Codable, Hashable, Sendable {
    package let platform: Platform
    /// The oldest version that can install it.
    package var oldest: Device?
    /// Android's `targetSdkVersion`.
    package var targetLevel: Int?
    /// Nil if no Info.plist was read.
    package var transportSecurity: TransportSecurity?

    package init(_ platform: Platform) { self.platform = platform }
}

/// What is known of the devices that one release runs on.
/// Saved pin files hold it as JSON, so a new member must be optional.
package struct DeviceSettings: Codable, Sendable {
    package var builds: [BuildTarget] = []
    /// Empty if neither the config nor a flag names any.
    package var declared: [DeviceShare] = []
    /// Set if `declared` are only those that `--device` asks about.
    package var isSelection: Bool?
    /// The only types of leaf key that it can use. Empty for all that its client can.
    package var negotiates: [KeyTypeName] = []

    package init(builds: [BuildTarget] = [], declared: [DeviceShare] = [], negotiates: [KeyTypeName] = []) {
        self.builds = builds
        self.declared = declared
        self.negotiates = negotiates
    }

    package var isEmpty: Bool { builds.isEmpty && declared.isEmpty && negotiates.isEmpty }
    package func build(for platform: Platform) -> BuildTarget? { builds.first { $0.platform == platform } }
}

extension [BuildTarget] {
    /// One for each platform, with the first thing that any of them says of each matter.
    package var joined: [BuildTarget] {
        grouped(by: \.platform).map { same in
            var build = same[0]
            build.oldest = same.lazy.compactMap(\.oldest).first
            build.targetLevel = same.lazy.compactMap(\.targetLevel).first
            build.transportSecurity = same.lazy.compactMap(\.transportSecurity).first
            return build
        }
    }
}

extension [DeviceShare] {
    /// Consoles round, so shares that add up to this are those of all users.
    private static let almostAll: Double = 99

    /// By version, with the users who are left over last.
    package var inOrder: [DeviceShare] {
        sorted { left, right in left.device.map { device in right.device.map { device < $0 } ?? true } ?? false }
    }

    /// With an entry for the users that these shares leave over, if there are any.
    package var withRemainder: [DeviceShare] {
        let shares = compactMap(\.share)
        guard !isEmpty, shares.count == count, case let total = shares.reduce(0, +), total < Self.almostAll else {
            return self
        }
        return self + [DeviceShare(nil, share: 100 - total)]
    }

    /// Without the devices that fail `test`, whose shares are spread over the others in proportion. Empty if none
    /// passes.
    package func keeping(_ test: (Device) -> Bool) -> [DeviceShare] {
        let kept = filter { $0.device.map(test) ?? true }
        guard kept.contains(where: { $0.device != nil }) else { return [] }
        guard kept.count < count, case let total = kept.compactMap(\.share).reduce(0, +), total > 0 else { return kept }
        return kept.map { DeviceShare($0.device, share: $0.share.map { $0 / total * 100 }) }
    }
}

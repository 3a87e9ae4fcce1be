import Support

/// One known state of the roots of one version of a system.
package struct DeviceStore: Hashable, Sendable {
    /// Some of the stores in the table.
    package struct Selection: OptionSet, Hashable, Sendable {
        package let rawValue: UInt64
        package init(rawValue: UInt64) { self.rawValue = rawValue }
    }

    /// With the minor version of iOS from which it holds.
    package let device: Device
    /// The update of Android that brought it. Nil for the state at launch.
    package let update: String?
    package let bit: Selection
    /// No record of it was found, so it follows from the stores before and after it.
    package let isInferred: Bool
    /// The repository and commit that it was read from.
    package let source: String

    /// `iOS 16.5` or `Android 16 (r4)`.
    package var title: String { device.title + (update.map { " (\($0))" } ?? "") }

    /// The day on which the table was made.
    package static let tableDate: String = deviceTableDate

    /// By platform, oldest first.
    package static let all: [DeviceStore] = deviceStoreTable.enumerated().compactMap { position, line in
        let fields = line.split(separator: "|").map(String.init)
        let name = fields[0].split(separator: "-", maxSplits: 2).map(String.init)
        guard let named = Device(name: "\(name[0])-\(name[1])"),
            let device = Device(
                named.platform, level: named.level, minor: named.platform == .ios ? named.minor ?? 0 : nil)
        else { return nil }
        return DeviceStore(
            device: device, update: name.dropFirst(2).first, bit: Selection(rawValue: 1 << position),
            isInferred: fields[1] == "inferred", source: fields[2])
    }

    /// The versions that the table has, oldest first.
    package static func known(on platform: Platform) -> [Device] {
        all.filter { $0.device.platform == platform }.compactMap { Device(platform, level: $0.device.level) }.distinct
    }
}

extension Device {
    /// The version in the table by which it is judged: itself, or the nearest.
    package var nearestKnown: Device {
        let known = DeviceStore.known(on: platform)
        return known.last { $0.level <= level } ?? known[0]
    }

    /// The stores that such a device may have, oldest first. Never empty.
    package var stores: [DeviceStore] {
        let nearest = nearestKnown
        let matching = DeviceStore.all.filter { $0.device.platform == platform && $0.device.level == nearest.level }
        guard nearest.level == level else {
            return Array(level < nearest.level ? matching.prefix(1) : matching.suffix(1))
        }
        guard let minor else { return matching }
        return matching.filter { $0.device.minor ?? 0 <= minor }.suffix(1)
    }
}

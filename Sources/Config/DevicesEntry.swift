import Documents
import Model
import Support

/// The `devices` of an app or a release.
package struct DevicesEntry: Sendable {
    package enum Source: Sendable {
        case listed([DeviceShare])
        case table(TableEntry)
    }

    /// Shares that add up to within this of 1 were written as fractions.
    private static let fractionRounding: Double = 0.015

    package let source: Source
    package let place: Place

    /// Nil if `fields` has no such key.
    init?(_ fields: Fields, folder: String) throws(InputError) {
        guard let entry = fields.node.entries?.first(where: { $0.key == "devices" }) else { return nil }
        let node = entry.value
        place = entry.place
        if node["file"] != nil || node.text.map(DevicesEntry.isPath) == true {
            source = .table(try TableEntry(node, key: "devices", isBySystem: true, folder: folder))
            return
        }
        let devices =
            if let entries = node.entries { try DevicesEntry.shares(entries) } else {
                try DevicesEntry.names(fields.items("devices"))
            }
        guard !devices.isEmpty else { throw InputError(place, "`devices` names no device") }
        let total = devices.compactMap(\.share).reduce(0, +)
        if total > AppEntry.largestShareTotal {
            throw InputError(place, "the shares of `devices` add up to \(plainNumber(total))%, which is over 100")
        }
        if devices.count > 1, abs(total - 1) < DevicesEntry.fractionRounding {
            throw InputError(place, "the shares of `devices` add up to 1; write them as percent, such as 31 for 0.31")
        }
        source = .listed(devices.withRemainder)
    }

    package var path: String? { if case .table(let table) = source { table.path } else { nil } }

    private static func isPath(_ text: String) -> Bool {
        Device.range(text) == nil && text.firstMatch(of: compiledOnce(/\.[A-Za-z]{3,4}$|\//)) != nil
    }

    private static func names(_ items: [Node]) throws(InputError) -> [DeviceShare] {
        var devices: [Device] = []
        for item in items {
            for text in try item.scalar("devices").split(separator: ",") {
                guard let range = Device.range(String(text)) else {
                    throw item.error("\(text.trimmed.quoted) is not \(Device.forms)")
                }
                devices += range
            }
        }
        return devices.distinct.map { DeviceShare($0) }
    }

    private static func shares(_ entries: [Node.Entry]) throws(InputError) -> [DeviceShare] {
        var shares: [DeviceShare] = []
        for entry in entries {
            guard let device = Device(name: entry.key) else {
                throw InputError(
                    entry.place, "\(entry.key.quoted) is not one device, such as android-13, api-33 or ios-16")
            }
            guard !shares.contains(where: { $0.device == device }) else {
                throw InputError(entry.place, "\(device.name) is listed twice")
            }
            shares.append(DeviceShare(device, share: try entry.value.percent(entry.key)))
        }
        return shares
    }
}

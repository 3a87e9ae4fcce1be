import Support

extension Device {
    /// What a name or a range must look like, for messages.
    package static let forms: String =
        "a device such as android-13, api-33 or ios-16, or a range such as android-9..android-13 or ios-15.."

    /// The devices of one name, or of a range `A..B` or `A..`. Nil if `text` is neither.
    package static func range(_ text: String) -> [Device]? {
        let ends = text.split(separator: "..", omittingEmptySubsequences: false).map(\.trimmed)
        guard ends.count <= 2, let first = ends.first.flatMap(Device.init(name:)) else { return nil }
        guard ends.count == 2 else { return [first] }
        guard !ends[1].isEmpty else { return first.andLater }
        let family = ends[0].prefix { $0 != "-" }
        guard var last = Device(name: ends[1]) ?? Device(name: "\(family)-\(ends[1])"), last.platform == first.platform,
            first.level <= last.level
        else { return nil }
        // A range up to android-8 takes in 8.1.
        let isWholeVersion =
            !ends[1].contains(".")
            && (Device(name: ends[1]) == nil ? ends[0] : ends[1]).lowercased().hasPrefix("android")
        while isWholeVersion, let next = last.next, next.isPointRelease { last = next }
        return first.through(level: last.level)
    }

    /// Up to the newest version in the table.
    package var andLater: [Device] { through(level: DeviceStore.known(on: platform).last?.level ?? level) }

    private func through(level last: Int) -> [Device] {
        Array(sequence(first: self) { $0.next.flatMap { $0.level <= last ? $0 : nil } })
    }
}

extension Platform {
    /// The oldest version that an app is taken to support, where nothing tells.
    package var usualOldest: Device? { Device(self, version: self == .android ? "8" : "15") }

    /// Every platform's versions, from its `usualOldest` on.
    package static var usualDevices: [Device] { allCases.flatMap { $0.usualOldest?.andLater ?? [] } }
}

extension [Device] {
    /// `Android 7.0 to 9 and 13`. Three or more versions in a row are one range.
    package var title: String {
        let parts = Set(self).sorted().grouped(by: \.platform).map { devices in
            var runs: [[Device]] = []
            for device in devices {
                if runs.last?.last?.next?.level == device.level {
                    runs[runs.count - 1].append(device)
                } else {
                    runs.append([device])
                }
            }
            let versions = runs.flatMap {
                $0.count < 3 ? $0.map(\.versionTitle) : ["\($0[0].versionTitle) to \($0[$0.count - 1].versionTitle)"]
            }
            return "\(devices[0].platform.title) \(listed(versions, limit: 8))"
        }
        return parts.joined(separator: ", and ")
    }
}

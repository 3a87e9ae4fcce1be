import Support

package enum Platform: String, Codable, CaseIterable, Sendable {
    case android, ios

    package var title: String { self == .android ? "Android" : "iOS" }
}

/// One version of a phone's system.
package struct Device: Hashable, Comparable, Sendable {
    package let platform: Platform
    /// Android's API level, or the major version of iOS.
    package let level: Int
    /// The minor version of iOS. Nil stands for all of them.
    package let minor: Int?

    /// From API 33 on, Android's version is its level less 20.
    private static let androidVersions: [Int: String] = [
        14: "4", 16: "4.1", 17: "4.2", 18: "4.3", 19: "4.4", 21: "5", 22: "5.1", 23: "6", 24: "7", 25: "7.1", 26: "8",
        27: "8.1", 28: "9", 29: "10", 30: "11", 31: "12", 32: "12.1",
    ]
    private static let firstRegularLevel: Int = 33
    private static let levelOffset: Int = 20
    private static let levels: ClosedRange<Int> = 1...99
    /// iOS 26 followed iOS 18.
    private static let skippedIOSVersions: ClosedRange<Int> = 19...25

    package init?(_ platform: Platform, level: Int, minor: Int? = nil) {
        guard Device.levels.contains(level), platform == .android || !Device.skippedIOSVersions.contains(level) else {
            return nil
        }
        self.platform = platform
        self.level = level
        self.minor = minor
    }

    /// `version` is as users know it: `13`, `8.1`, `12L` or `16.4.1`.
    package init?(_ platform: Platform, version: String) {
        let parts = (version.lowercased() == "12l" ? "12.1" : version).split(
            separator: ".", omittingEmptySubsequences: false)
        let numbers = parts.compactMap { $0.allSatisfy(\.isNumber) ? Int($0) : nil }
        guard numbers.count == parts.count, numbers.count <= 3, Device.levels.contains(numbers[0]) else { return nil }
        let minor = numbers.dropFirst().first
        guard platform == .android else {
            self.init(.ios, level: numbers[0], minor: minor)
            return
        }
        let short = "\(numbers[0])" + (minor.flatMap { $0 == 0 ? nil : ".\($0)" } ?? "")
        let regular = numbers[0] + Device.levelOffset
        guard
            let level = regular >= Device.firstRegularLevel
                ? regular : Device.androidVersions.first(where: { $0.value == short })?.key
        else { return nil }
        self.init(.android, level: level)
    }

    /// `android-13`, `api-33` or `ios-16`, in any letter case.
    package init?(name: String) {
        let parts = name.trimmed.lowercased().split(maxSplits: 1) { $0 == "-" || $0 == " " }.map(String.init)
        guard parts.count == 2 else { return nil }
        if parts[0] == "api", let level = Int(parts[1]) {
            self.init(.android, level: level)
        } else if let platform = Platform(rawValue: parts[0]) {
            self.init(platform, version: parts[1])
        } else {
            return nil
        }
    }

    /// Nil for an old API level that has no version of its own.
    private var version: String? {
        guard platform == .android else { return "\(level)" + (minor.map { ".\($0)" } ?? "") }
        return level >= Device.firstRegularLevel ? "\(level - Device.levelOffset)" : Device.androidVersions[level]
    }

    package var name: String { version.map { "\(platform.rawValue)-\($0)" } ?? "api-\(level)" }
    package var alias: String? { platform == .android ? "api-\(level)" : nil }
    package var title: String { "\(platform.title) \(versionTitle)" }

    /// `7.0` where there is a 7.1 too.
    var versionTitle: String {
        guard let version else { return "API \(level)" }
        return next?.isPointRelease == true && !isPointRelease ? version + ".0" : version
    }

    /// An Android version, such as 8.1, that has an API level of its own.
    var isPointRelease: Bool { platform == .android && version?.contains(".") == true }

    var next: Device? { (level + 1..<level + 10).lazy.compactMap { Device(platform, level: $0) }.first }

    package static func < (left: Device, right: Device) -> Bool {
        (left.platform.rawValue, left.level, left.minor ?? -1) < (
            right.platform.rawValue, right.level, right.minor ?? -1
        )
    }
}

extension Device: Codable {
    package init(from decoder: any Decoder) throws {
        guard let device = Device(name: try String(from: decoder)) else {
            throw DecodingError.dataCorrupted(.init(codingPath: decoder.codingPath, debugDescription: "no such device"))
        }
        self = device
    }

    package func encode(to encoder: any Encoder) throws { try name.encode(to: encoder) }
}

import Model

/// How one version of a system differs from the others, apart from its roots. docs/devices.md has the source of each
/// rule.
struct DeviceLimits: Hashable, Sendable {
    enum Transparency: Hashable { case never, optIn, byTargetLevel, always }

    /// Apps that target this API level get Certificate Transparency unless they opt out.
    static let transparencyTarget: Int = 37

    let platform: Platform
    /// It reads the network security config, or `NSPinnedDomains`.
    let appliesPlatformPins: Bool
    let hello: DeviceHello
    /// It asks for a stapled OCSP answer, and refuses the chain unless that is current and says "good".
    let demandsGoodStaple: Bool
    let takesSHA1: Bool
    /// It has Apple's limits on a leaf's lifetime and usage.
    let limitsLeaves: Bool
    /// Apple's own word covers its distrusts by date of issue. Older systems may get them with a silent update.
    let hasConfirmedDistrusts: Bool
    let transparency: Transparency

    var speaksTLS13: Bool { hello.speaksTLS13 }

    /// For an app that says nothing of it. Nil if that rests on the API level that the app targets.
    var transparencyByDefault: Bool? { transparency == .byTargetLevel ? nil : transparency == .always }

    init(_ device: Device) {
        let version = (device.level, device.minor ?? 0)
        let isAndroid = device.platform == .android
        platform = device.platform
        appliesPlatformPins = device.level >= (isAndroid ? 24 : 14)
        hello = DeviceHello(device)
        demandsGoodStaple = isAndroid && device.level >= 26
        takesSHA1 = device.level < (isAndroid ? 29 : 11)
        limitsLeaves = !isAndroid && device.level >= 13
        hasConfirmedDistrusts = !isAndroid && device.level >= 18
        transparency =
            switch (device.platform, device.level) {
            case (.ios, _): version >= (12, 1) ? .always : .never
            case (.android, DeviceLimits.transparencyTarget...): .byTargetLevel
            case (.android, 36): .optIn
            case (.android, _): .never
            }
    }
}

/// One state that a device may be in.
package struct DeviceState: Sendable {
    /// With its minor version.
    package let version: Device
    package let store: DeviceStore
    let limits: DeviceLimits

    /// The first minor version of iOS 12 with TLS 1.3. It has no store of its own.
    private static let firstWithTLS13: Device? = Device(.ios, level: 12, minor: 2)

    private init(_ version: Device, store: DeviceStore) {
        self.version = version
        self.store = store
        limits = DeviceLimits(version)
    }

    /// Oldest first, and never empty.
    package static func all(of device: Device) -> [DeviceState] {
        let stores = device.stores
        guard device.minor == nil, stores[0].device.level == device.level else {
            return stores.map { DeviceState(device, store: $0) }
        }
        let later = [firstWithTLS13].compactMap(\.self).filter {
            $0.platform == device.platform && $0.level == device.level
        }
        return stores.map { DeviceState($0.device, store: $0) }
            + later.map { DeviceState($0, store: stores[stores.count - 1]) }
    }

    /// `iOS 16.5` or `Android 16 (r4)`.
    package var title: String { version.title + (store.update.map { " (\($0))" } ?? "") }
}

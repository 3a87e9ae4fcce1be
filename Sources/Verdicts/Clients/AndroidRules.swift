import Model
import Support

extension Client {
    package static let android: Client = Client(name: "android", rules: AndroidRules())
}

/// The network security config: one entry applies, with its own anchors, and pins are tried on the first valid path.
/// Follows `android.security.net.config` in aosp-mirror/platform_frameworks_base, up to API 35.
struct AndroidRules: ClientRules {
    let title: String = "Android"
    let platform: Platform? = .android
    let takesMostSpecificOnly: Bool = true
    /// Pins lapse at midnight on the device, and the last time zone reaches it at noon UTC.
    let expiryLag: Double? = 12 * .hour
    let inlineForm: InlineForm = InlineForm(ignoresEmptyList: true, throwsOnRepeatedHost: true)

    static let validator: Validator = Validator(
        checksAnchorDates: false, takesEdwardsKeys: false, followsAndroid: true)

    func read(pin text: String) -> PinReading { PinReading(sha256: Base64.android(text), otherwise: .fatal) }

    func read(pattern text: String, includeSubdomains: Bool) -> HostPattern {
        HostPattern(name: text.trimmed.lowercased(), reach: includeSubdomains ? .selfAndDescendants : .exact)
    }

    func judge(_ connection: ClientConnection) -> ClientResult {
        AndroidRules.onPlatformPath(of: connection, config: connection.source) { path, overridesPins in
            overridesPins ? .notPinned : connection.requireAny(of: connection.enforced, on: path)
        }
    }

    /// Validates as the platform does under `config`, and hands the path that it takes to `check`.
    static func onPlatformPath(
        of connection: ClientConnection, config: PinSource?,
        check: ([Certificate], _ overridesPins: Bool) -> ClientResult
    ) -> ClientResult {
        let anchors = config?.anchors(for: connection.host)
        var adjusted = connection
        if let anchors { adjusted.roots = roots(anchors, device: connection.roots) }
        var result = adjusted.validated(by: validator) { paths in
            let path = adjusted.trustedFirst(paths)[0]
            let anchor = path[path.count - 1]
            let byDevice = anchors?.deviceOverridesPins == true && connection.roots.trusts(anchor, in: connection.chain)
            return check(
                path, byDevice || anchors?.bundled.contains { $0.value && $0.key.hasNameAndKey(of: anchor) } == true)
        }
        guard let anchors else { return result }
        if !anchors.missing.isEmpty, result.reason == .untrusted || result.reason == .pinMismatch {
            result = .unknown(.pinsUnreadable, "It depends on \(listed(anchors.missing)), which was not found.")
            result.place = anchors.place
        } else if !anchors.trustsDevice, result.reason == .untrusted, result.stage == .chain {
            result.stage = .pins
            result.detail = "The app trusts only the anchors in its config, and the chain leads to none of them."
            result.place = anchors.place
        }
        result.pinned = result.pinned || anchors.restricts
        return result
    }

    /// The user store counts as empty, as it is on a device that nobody has changed.
    private static func roots(_ anchors: Anchors, device: Roots) -> Roots {
        let label = anchors.bundled.isEmpty ? device.label : "the app's trust anchors"
        let base = anchors.trustsDevice ? device : Roots(certificates: [], label: label)
        return base.adding(Array(anchors.bundled.keys), label: label)
    }
}

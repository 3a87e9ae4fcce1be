import Model
import Support

extension Adoption {
    /// No Android version has come this far, so a bare number from here on is an API level.
    private static let firstBareLevel: Int = 21
    /// The stores list previews by their code names. Up to this percent, such a row counts among the other devices.
    private static let mostOnPreviews: Double = 1

    /// How consoles name the users who are on no version of Android or iOS. Any other row may be a garbled one.
    private static var otherRows: Regex<Substring> {
        compiledOnce(
            /\W*(?:others?|unknown|not set|none|n\/a|rest|older|earlier|versions that|web|windows|mac|os x|linux|chrome|tvos|watchos|visionos|harmony|fire)/
        )
    }

    /// The shares of a table of system versions, with those of iOS added up by major version. A bare number is a
    /// version of `platform`. Rows that name no version of Android or iOS are the users who are left over.
    package func devices(on platform: Platform?, file: String) throws(InputError) -> [DeviceShare] {
        let heading = versionColumn.lowercased().split { !$0.isLetter }
        let isLevel = heading.contains("api") || heading.contains("sdk")
        let named = Platform.allCases.first { heading.contains($0.rawValue[...]) } ?? (isLevel ? .android : platform)
        let rows = try shares.filter { $0.share > 0 }.map { version, share throws(InputError) in
            let isBare = version.first?.isNumber == true
            guard !isBare || named != nil else {
                throw InputError(
                    file: file,
                    "does not tell whether \(version.quoted) is a version of Android or of iOS; write android-\(version) or ios-\(version)"
                )
            }
            let cell = isBare ? "\(named?.rawValue ?? "") \(version)" : version
            let device = Adoption.device(cell, isLevel: isLevel)
            let word = cell.lowercased().trimmed
            if device == nil, share > Adoption.mostOnPreviews, word.prefixMatch(of: Adoption.otherRows) == nil {
                throw InputError(
                    file: file,
                    "has \(plainNumber(share))% of users on \(version.quoted), which is no version such as Android 13 or iOS 16"
                )
            }
            return (device: device, share: share)
        }
        guard rows.contains(where: { $0.device != nil }) else {
            throw InputError(file: file, "has no version of Android or iOS in its column \(versionColumn.quoted)")
        }
        let sums = rows.grouped(by: \.device).map { DeviceShare($0[0].device, share: $0.map(\.share).reduce(0, +)) }
        return sums.inOrder
    }

    /// Takes `Android 13`, `Android 13 (SDK 33)`, `API 33`, `android-13`, `iOS 17.4.1` and `iPadOS 17`.
    private static func device(_ cell: String, isLevel: Bool) -> Device? {
        guard
            let match = cell.lowercased().split(whereSeparator: \.isWhitespace).joined(separator: " ").prefixMatch(
                of: compiledOnce(
                    /(android|api(?: level)?|sdk|ios|ipados|iphone os)[ -]?(\d+)((?:\.\d+)*|l)(?:\.x)?(?: |$)/)),
            let number = Int(match.2)
        else { return nil }
        if match.1.hasPrefix("i") { return Device(.ios, level: number) }
        let isAPI = match.1 != "android" || isLevel || number >= firstBareLevel
        return isAPI ? Device(.android, level: number) : Device(.android, version: String(match.2 + match.3))
    }
}

import FoundationEssentials
import Support

/// A root certificate that some phones trust.
package struct DeviceRoot: Sendable {
    package let name: String
    package let pin: Pin
    package let stores: DeviceStore.Selection
    package var fingerprint: Pin
    package var sha1Fingerprint: Pin?
    package var validity: ClosedRange<Date> = Date.distantPast...Date.distantFuture
    /// Apple refuses the leaves that were issued under it after this day.
    package var lastIssueOnApple: Day?
    /// Its DER subject and SubjectPublicKeyInfo. Nil if the table lacks them.
    package var encodings: (subject: [UInt8], key: [UInt8])?

    package init(name: String, pin: Pin, fingerprint: Pin, stores: DeviceStore.Selection) {
        self.name = name
        self.pin = pin
        self.fingerprint = fingerprint
        self.stores = stores
    }

    /// The roots whose subject has this hash, as OpenSSL makes it. Only their rows are parsed.
    package static func all(subjectHash: UInt) -> [DeviceRoot] {
        let start = String(subjectHash, radix: 16).zeroPadded(to: 8).utf8
        return deviceRootTable.filter { $0.utf8.starts(with: start) }.compactMap(DeviceRoot.init)
    }

    /// The roots that have this key.
    package static func all(pin: Pin) -> [DeviceRoot] { rowsByPin[pin, default: []].compactMap(DeviceRoot.init) }

    package static var all: [DeviceRoot] { deviceRootTable.compactMap(DeviceRoot.init) }

    private static let bar: UInt8 = UInt8(ascii: "|")
    private static let rowsByPin: [Pin: [String]] = Dictionary(grouping: deviceRootTable) {
        Pin(canonical: String(decoding: $0.utf8.split(separator: bar, maxSplits: 3)[2], as: UTF8.self))
    }

    private init?(row: String) {
        let fields = row.utf8.split(separator: DeviceRoot.bar).map { String(decoding: $0, as: UTF8.self) }
        guard fields.count >= 9, let bits = UInt64(fields[1], radix: 16), let first = Day(fields[5]),
            let last = Day(fields[6])
        else { return nil }
        self.init(
            name: fields[8], pin: Pin(canonical: fields[2]), fingerprint: Pin(canonical: fields[3]),
            stores: DeviceStore.Selection(rawValue: bits))
        sha1Fingerprint = Pin(canonical: fields[4])
        validity = first.start...last.end - 1
        lastIssueOnApple = Day(fields[7])
        if fields.count == 11, let subject = Base64.strict(fields[9]), let key = Base64.strict(fields[10]) {
            encodings = (subject, key)
        }
    }
}

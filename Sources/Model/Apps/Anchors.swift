import FoundationEssentials
import Support

/// The trust anchors that an Android config states for a host.
package struct Anchors: Hashable, Sendable {
    package var trustsDevice: Bool = false
    package var deviceOverridesPins: Bool = false
    /// Certificates shipped in the app, each with its `overridePins`.
    package var bundled: [Certificate: Bool] = [:]
    /// References whose files could not be found.
    package var missing: [String] = []
    package var place: Place

    package init(place: Place) { self.place = place }

    /// Trusting only certificates of its own is pinning with no pin set.
    package var restricts: Bool { !trustsDevice && !(bundled.isEmpty && missing.isEmpty) }
}

/// How a decoder turns DER into a certificate, which this target cannot do.
package typealias CertificateReader = @Sendable ([UInt8]) -> Certificate?

extension CodingUserInfoKey {
    package static let certificateReader: CodingUserInfoKey! = CodingUserInfoKey(rawValue: "certificateReader")
}

extension Anchors: Codable {
    private struct Stored: Codable {
        let trustsDevice: Bool
        let deviceOverridesPins: Bool
        /// By base64 DER.
        let bundled: [String: Bool]
        let missing: [String]
        let place: Place
    }

    package init(from decoder: any Decoder) throws {
        let stored = try Stored(from: decoder)
        trustsDevice = stored.trustsDevice
        deviceOverridesPins = stored.deviceOverridesPins
        missing = stored.missing
        place = stored.place
        for (text, overridesPins) in stored.bundled {
            guard let read = decoder.userInfo[.certificateReader] as? CertificateReader,
                let certificate = Base64.strict(text).flatMap(read)
            else {
                throw InputError(place, "a saved anchor is damaged")
            }
            bundled[certificate] = overridesPins
        }
    }

    package func encode(to encoder: any Encoder) throws {
        let texts = Dictionary(uniqueKeysWithValues: bundled.map { (Data($0.der).base64EncodedString(), $1) })
        try Stored(
            trustsDevice: trustsDevice, deviceOverridesPins: deviceOverridesPins, bundled: texts, missing: missing,
            place: place
        ).encode(to: encoder)
    }
}

import COpenSSL
import PinCore

/// EC keys whose private scalar is under 256, which anybody can guess. Such keys have been published as CA keys.
package enum TinyKeys {
    private static let p256: Set<Pin> = pins(
        NID_X9_62_prime256v1, header: "3059301306072a8648ce3d020106082a8648ce3d030107034200")
    private static let p384: Set<Pin> = pins(NID_secp384r1, header: "3076301006072a8648ce3d020106052b81040022036200")
    private static let p521: Set<Pin> = pins(
        NID_secp521r1, header: "30819b301006072a8648ce3d020106052b8104002303818600")

    package static func contains(_ pin: Pin) -> Bool { p256.contains(pin) || p384.contains(pin) || p521.contains(pin) }

    /// `header` is the SubjectPublicKeyInfo up to the point, in hex.
    private static func pins(_ curve: Int32, header: String) -> Set<Pin> {
        let prefix = header.pieces(ofBytes: 2).compactMap { UInt8($0, radix: 16) }
        let group = EC_GROUP_new_by_curve_name(curve)
        let point = EC_POINT_new(group)
        defer {
            EC_POINT_free(point)
            EC_GROUP_free(group)
        }
        var buffer = [UInt8](repeating: 0, count: 133)
        return Set(
            (1..<256).map { _ in
                EC_POINT_add(group, point, point, EC_GROUP_get0_generator(group), nil)
                let count = EC_POINT_point2oct(group, point, POINT_CONVERSION_UNCOMPRESSED, &buffer, 133, nil)
                return Pin(digest: Digest.sha256(prefix + buffer.prefix(count)))
            })
    }
}

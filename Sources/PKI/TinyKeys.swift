import COpenSSL
import PinCore

/// EC keys whose private scalar is under 256, which anybody can guess. Such keys have been published as CA keys.
package enum TinyKeys {
    private static let all: Set<Pin> = Set([Curve.p256, .p384, .p521].flatMap(pins))

    package static func contains(_ pin: Pin) -> Bool { all.contains(pin) }

    private static func pins(on curve: Curve) -> Set<Pin> {
        let group = EC_GROUP_new_by_curve_name(curve.number)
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
                return Pin(digest: Digest.sha256(curve.header + buffer.prefix(count)))
            })
    }
}

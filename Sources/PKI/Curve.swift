import COpenSSL
import PinCore

/// An elliptic curve that TLS clients take.
struct Curve {
    /// OpenSSL's number for it.
    let number: Int32
    /// The SubjectPublicKeyInfo of any of its keys, up to the uncompressed point.
    let header: [UInt8]

    static let p256: Curve = Curve(NID_X9_62_prime256v1, "3059301306072a8648ce3d020106082a8648ce3d030107034200")
    static let p384: Curve = Curve(NID_secp384r1, "3076301006072a8648ce3d020106052b81040022036200")
    static let p521: Curve = Curve(NID_secp521r1, "30819b301006072a8648ce3d020106052b8104002303818600")

    private init(_ number: Int32, _ header: String) {
        (self.number, self.header) = (number, [UInt8](hex: header) ?? [])
    }
}

import FoundationEssentials
import Model
import PKI
import Support

/// A key to look for in a package, with every form in which an app may hold it.
package struct SoughtKey: Sendable {
    /// A form of it, and whether that is the key itself, as in a certificate, or a hash.
    struct Form {
        let bytes: [UInt8]
        let isHash: Bool
        /// It is of the whole certificate, which any renewal replaces.
        var isOfCertificate: Bool = false
    }

    /// Bytes from the end of a key, which are never the header that keys of one type share.
    private static let keyBytes: Int = 60
    /// PEM breaks its lines after 64 characters, so one of two neighbouring pieces of this length is whole.
    private static let pieceLength: Int = 24

    let pin: Pin
    let label: String
    let hashes: [Pin]
    let isAuthority: Bool
    private let certificate: Certificate?

    package init(_ certificate: Certificate) {
        pin = certificate.pin
        label = certificate.label
        hashes = [
            pin, certificate.key.sha1Pin, certificate.key.bareHash, certificate.fingerprint,
            certificate.sha1Fingerprint,
        ].compactMap(\.self)
        isAuthority = certificate.traits.contains(.authority)
        self.certificate = certificate
    }

    package init(_ pin: Pin, label: String) {
        self.pin = pin
        self.label = label
        hashes = [pin]
        isAuthority = false
        certificate = nil
    }

    /// The same for the same forms.
    package var identity: Pin { certificate?.fingerprint ?? pin }

    var forms: [Form] {
        let ofCertificate = [certificate?.fingerprint, certificate?.sha1Fingerprint].compactMap(\.self)
        let signature = certificate.flatMap {
            $0.der.isEmpty || isAuthority
                ? nil : Form(bytes: Array($0.der.suffix(32)), isHash: false, isOfCertificate: true)
        }
        let ofHashes =
            hashes.flatMap { hash in
                ([hash.digest] + SoughtKey.spellings(of: hash.digest)).map {
                    Form(bytes: $0, isHash: true, isOfCertificate: ofCertificate.contains(hash))
                }
            } + [signature].compactMap(\.self)
        guard let info = certificate.flatMap(KeyMaterial.publicKeyInfo),
            case let tail = Array(info.suffix(min(SoughtKey.keyBytes, info.count - 12))), tail.count >= 32
        else { return ofHashes }
        let pieces = (0..<3).flatMap { shift in
            let text = Array(Data(tail.dropFirst(shift)).base64EncodedString().utf8.dropLast(4))
            return [
                text.prefix(SoughtKey.pieceLength), text.dropFirst(SoughtKey.pieceLength).prefix(SoughtKey.pieceLength),
            ].filter { $0.count == SoughtKey.pieceLength }.map(Array.init)
        }
        let hex = [tail.prefix(24).hex, tail.prefix(24).hex.uppercased()].map { Array($0.utf8) }
        // Settings often hold a whole PEM file in base64.
        let wrapped = pieces.flatMap { piece in
            (0..<3).map { Array(Data(piece.dropFirst($0)).base64EncodedString().utf8.dropLast(4)) }
        }
        return ofHashes
            + ([Array(tail.prefix(32))] + wrapped + (pieces + hex).flatMap(SoughtKey.inBothWidths)).map {
                Form(bytes: $0, isHash: false)
            }
            + pemPieces.map { Form(bytes: $0, isHash: false, isOfCertificate: true) }
    }

    /// The last whole line of a leaf's PEM, which lies in its signature.
    private var pemPieces: [[UInt8]] {
        guard let der = certificate?.der, !isAuthority, der.count >= 96 else { return [] }
        return [Array(Data(der[(der.count / 48 - 1) * 48..<der.count / 48 * 48]).base64EncodedString().utf8)]
    }

    private static func spellings(of digest: [UInt8]) -> [[UInt8]] {
        let base64 = String(Pin(digest: digest).base64.prefix { $0 != "=" })
        let pairs = digest.map { [$0].hex }
        let hex = ["", ":", " "].map { pairs.joined(separator: $0) }
        let texts =
            [base64, base64.replacing("/", with: "\\/"), base64.replacing("/", with: "_").replacing("+", with: "-")]
            + hex + hex.map { $0.uppercased() }
        let escaped =
            ["\\u002B", "\\u002b"].map { base64.replacing("+", with: $0) } + [
                base64.replacing("+", with: "%2B").replacing("/", with: "%2F")
            ]
        let arrays = [",", ", "].map { digest.map { String($0) }.joined(separator: $0) }
        return texts.distinct.flatMap { inBothWidths(Array($0.utf8)) }
            + (escaped.filter { $0 != base64 } + arrays).map { Array($0.utf8) }
    }

    /// .NET, Hermes and Android's resources may keep text as UTF-16.
    private static func inBothWidths(_ text: [UInt8]) -> [[UInt8]] {
        [text, Array(text.flatMap { [$0, 0] }.dropLast())]
    }
}

/// What a handshake was made with, in OpenSSL's names.
package struct Negotiated: Hashable, Sendable {
    package var isTLS13: Bool
    package var suite: String
    /// Nil without ECDHE.
    package var group: String?
    /// Nil if the server signed nothing.
    package var signature: String?
    /// The curve of the leaf's key, which under TLS 1.2 must be among the client's groups.
    package var leafCurve: String?

    package init(isTLS13: Bool, suite: String, group: String?, signature: String?, leafCurve: String?) {
        self.isTLS13 = isTLS13
        self.suite = suite
        self.group = group
        self.signature = signature
        self.leafCurve = leafCurve
    }
}

/// The parts of a server's TLS settings.
package struct TLSSettings: OptionSet, Hashable, Sendable {
    package let rawValue: UInt8

    package init(rawValue: UInt8) { self.rawValue = rawValue }

    package static let versions: TLSSettings = TLSSettings(rawValue: 1)
    package static let groups: TLSSettings = TLSSettings(rawValue: 2)
    package static let suites: TLSSettings = TLSSettings(rawValue: 4)
    package static let signatures: TLSSettings = TLSSettings(rawValue: 8)
}

/// What some versions of a system offer in a ClientHello, named for the first of them. The lists follow the recordings in
/// testssl.sh, less RC4, 3DES and ML-KEM.
package enum DeviceHello: String, CaseIterable, Sendable {
    case android6, android7, android8, android9, android10, android11, android15
    case ios12, ios12WithTLS13, ios15

    package init(_ device: Device) {
        self =
            switch (device.platform, device.level) {
            case (.android, ...23): .android6
            case (.android, 24): .android7
            case (.android, ...27): .android8
            case (.android, 28): .android9
            case (.android, 29): .android10
            case (.android, ...34): .android11
            case (.android, _): .android15
            case (.ios, ...14): (device.level, device.minor ?? 0) < (12, 2) ? .ios12 : .ios12WithTLS13
            case (.ios, _): .ios15
            }
    }

    package var platform: Platform { [.ios12, .ios12WithTLS13, .ios15].contains(self) ? .ios : .android }
    package var speaksTLS13: Bool { ![.android6, .android7, .android8, .android9, .ios12].contains(self) }

    package var groups: [String] {
        switch self {
        case .android6: ["P-256", "P-384"]
        case .android7: ["P-256"]
        default: ["X25519", "P-256", "P-384"] + (platform == .ios ? ["P-521"] : [])
        }
    }

    /// For TLS 1.2. All who speak TLS 1.3 have its three usual suites.
    package var suites: [String] {
        switch self {
        case .android6:
            ["ECDHE-ECDSA", "ECDHE-RSA", "DHE-RSA"].flatMap {
                [$0 + "-AES128-GCM-SHA256", $0 + "-AES256-SHA", $0 + "-AES128-SHA"]
            }
                + ["AES128-GCM-SHA256", "AES256-SHA", "AES128-SHA"]
        case .android7, .android9, .android10, .android15: DeviceHello.usualSuites
        case .android8, .android11, .ios15: DeviceHello.usualSuites + DeviceHello.ecdsaCBCSuites
        case .ios12, .ios12WithTLS13: DeviceHello.usualSuites + DeviceHello.ecdsaCBCSuites + DeviceHello.sha2CBCSuites
        }
    }

    package var signatures: [String] {
        let usual = ["ECDSA+SHA256", "ECDSA+SHA384", "RSA+SHA256", "RSA+SHA384", "RSA+SHA512"]
        guard self != .android6, self != .android7 else { return usual + ["ECDSA+SHA512", "RSA+SHA1", "ECDSA+SHA1"] }
        return ["rsa_pss_rsae_sha256", "rsa_pss_rsae_sha384", "rsa_pss_rsae_sha512"] + usual
            + (self == .android15 ? [] : ["RSA+SHA1"])
    }

    /// The parts of a handshake that it could not have made. Empty if it could have made all of it.
    package func obstacles(in handshake: Negotiated) -> TLSSettings {
        var found: TLSSettings = []
        if handshake.isTLS13, !speaksTLS13 { found.insert(.versions) }
        if !(handshake.isTLS13 ? DeviceHello.suitesOfTLS13 : suites).contains(handshake.suite) { found.insert(.suites) }
        if ![handshake.group, handshake.isTLS13 ? nil : handshake.leafCurve].compactMap(\.self).allSatisfy(
            groups.contains)
        {
            found.insert(.groups)
        }
        if let signature = handshake.signature, !signatures.contains(signature) { found.insert(.signatures) }
        return found
    }

    /// Of one server's handshakes, those in the version that it would pick.
    package func comparable(among all: [Negotiated]) -> [Negotiated] {
        let usesTLS13 = speaksTLS13 && all.contains(where: \.isTLS13)
        return all.filter { $0.isTLS13 == usesTLS13 }
    }

    package static let suitesOfTLS13: [String] = [
        "TLS_AES_128_GCM_SHA256", "TLS_AES_256_GCM_SHA384", "TLS_CHACHA20_POLY1305_SHA256",
    ]
    private static let usualSuites: [String] =
        ["AES128-GCM-SHA256", "AES256-GCM-SHA384", "CHACHA20-POLY1305"].flatMap {
            ["ECDHE-ECDSA-" + $0, "ECDHE-RSA-" + $0]
        }
        + [
            "ECDHE-RSA-AES128-SHA", "ECDHE-RSA-AES256-SHA", "AES128-GCM-SHA256", "AES256-GCM-SHA384", "AES128-SHA",
            "AES256-SHA",
        ]
    private static let ecdsaCBCSuites: [String] = ["ECDHE-ECDSA-AES128-SHA", "ECDHE-ECDSA-AES256-SHA"]
    private static let sha2CBCSuites: [String] = ["ECDHE-ECDSA-", "ECDHE-RSA-", ""].flatMap {
        [$0 + "AES128-SHA256", $0 + ($0.isEmpty ? "AES256-SHA256" : "AES256-SHA384")]
    }
}

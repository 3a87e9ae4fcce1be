import Model

/// What one handshake offers.
struct Hello {
    /// The kinds of key that a handshake can ask a server for.
    enum Family: CaseIterable {
        case ecdsa, rsa, edwards

        /// Those that phones take.
        static let usual: [Family] = [.ecdsa, .rsa]

        var question: HelloAnswer.Question {
            switch self {
            case .ecdsa: .ecdsa
            case .rsa: .rsa
            case .edwards: .edwards
            }
        }

        var keyType: Endpoint.KeyType? {
            switch self {
            case .ecdsa: .ecdsa
            case .rsa: .rsa
            case .edwards: nil
            }
        }
    }

    var families: [Family]
    /// It has only the signature algorithms, curves and ciphers that Android offers. Otherwise it has all that OpenSSL knows.
    var isPhones: Bool
    var isTLS12Only: Bool = false
    var isECDHEOnly: Bool = false

    /// With any, it has only what all of these offer, for any type of key.
    var devices: [DeviceHello] = []

    /// What all of `devices` have, as a list for OpenSSL. Nil if there are none.
    func shared(_ list: (DeviceHello) -> [String]) -> String? {
        devices.first.map { first in
            list(first).filter { item in devices.allSatisfy { list($0).contains(item) } }.joined(separator: ":")
        }
    }

    /// In OpenSSL's names. A phone's are BoringSSL's `kVerifySignatureAlgorithms`.
    var signatures: String {
        shared(\.signatures)
            ?? families.compactMap { family in
                switch family {
                case .ecdsa: "ECDSA+SHA256:ECDSA+SHA384" + (isPhones ? "" : ":ECDSA+SHA512")
                case .rsa:
                    "rsa_pss_rsae_sha256:rsa_pss_rsae_sha384:rsa_pss_rsae_sha512:RSA+SHA256:RSA+SHA384:RSA+SHA512:"
                        + (isPhones ? "" : "rsa_pss_pss_sha256:rsa_pss_pss_sha384:rsa_pss_pss_sha512:") + "RSA+SHA1"
                case .edwards: isPhones ? nil : "ed25519:ed448"
                }
            }
            .joined(separator: ":")
    }
}

/// How a server answered one hello.
enum Answer {
    struct Completed {
        let family: Hello.Family
        let negotiated: Negotiated

        /// Android's hello could have led to it too.
        var suitsPhones: Bool {
            DeviceHello.android11.obstacles(in: negotiated).isEmpty && negotiated.leafCurve != "P-521"
        }
        var isTLS13: Bool { negotiated.isTLS13 }
        var isECDHE: Bool { isTLS13 || negotiated.group != nil }
    }

    /// `identity` is that of the chain.
    case complete(Completed, identity: String, hasBadStaple: Bool)
    /// A TLS alert said that it will not go on with what was offered.
    case refused(String)
    /// It speaks none of the versions that were offered.
    case otherVersion(String)
    /// It hung up, or failed in some other way.
    case failed(String)
    /// It sent a certificate, and could not finish. `isRepeat` says that the probe has that certificate already.
    case unproved(String, isRepeat: Bool)

    var cause: String {
        switch self {
        case .complete: ""
        case .refused(let cause), .otherVersion(let cause), .failed(let cause), .unproved(let cause, _): cause
        }
    }
}

import FoundationEssentials

/// A CA's signed word that a certificate is revoked.
package struct Revocation: Codable, Hashable, Sendable {
    package enum Reason: String, Codable, Sendable {
        case keyCompromise
        /// The CA may take this one back.
        case hold
        case other
    }

    /// Its fingerprint.
    package let certificate: Pin
    package let key: Pin
    package let time: Date
    package let reason: Reason

    package init(of leaf: Certificate, at time: Date, for reason: Reason) {
        certificate = leaf.fingerprint
        key = leaf.pin
        self.time = time
        self.reason = reason
    }
}

/// Why a stapled OCSP answer does not vouch for its certificate.
package enum StapleFault: Hashable, Sendable {
    case revoked(Revocation)
    case expired(Date)
    /// With its cause, as a clause.
    case unusable(String)

    package var revocation: Revocation? { if case .revoked(let revocation) = self { revocation } else { nil } }
}

import FoundationEssentials
import Support

/// What judging needs to know of one X.509 certificate. A class, because many chains share one issuer.
package final class Certificate: Hashable, Sendable {
    package struct Names: Sendable {
        package var subject: String = ""
        package var issuer: String = ""
        package var commonName: String?
        /// Lower case.
        package var dns: [String] = []
        /// In canonical text.
        package var addresses: [String] = []
        package init() {}
    }

    package struct Traits: OptionSet, Sendable {
        package let rawValue: UInt8
        package init(rawValue: UInt8) { self.rawValue = rawValue }

        package static let selfSigned: Traits = Traits(rawValue: 1)
        package static let authority: Traits = Traits(rawValue: 2)
        /// It names a URL at which its issuer can be fetched.
        package static let issuerURL: Traits = Traits(rawValue: 4)
        /// Signed with SHA-1 or worse.
        package static let weakSignature: Traits = Traits(rawValue: 8)
        /// Its extended key usage lists serverAuth.
        package static let serverAuth: Traits = Traits(rawValue: 16)
        /// It has a path length or an extended key usage, as intermediates do and roots seldom do.
        package static let constrained: Traits = Traits(rawValue: 32)
        /// Signed with SHA-1, which old phones still take.
        package static let sha1Signature: Traits = Traits(rawValue: 64)
        /// It says where its CA's revocation list is.
        package static let namesRevocationList: Traits = Traits(rawValue: 128)
    }

    package let der: [UInt8]
    /// The SHA-256 of `der`.
    package let fingerprint: Pin
    package let sha1Fingerprint: Pin?
    package let names: Names
    package let key: PublicKey
    package let notBefore: Date
    package let notAfter: Date
    package let traits: Traits
    /// How many signed certificate timestamps it embeds.
    package let timestampCount: Int

    package init(
        der: [UInt8], fingerprint: Pin, sha1Fingerprint: Pin? = nil, names: Names, key: PublicKey, notBefore: Date,
        notAfter: Date, traits: Traits, timestampCount: Int = 0
    ) {
        self.der = der
        self.fingerprint = fingerprint
        self.sha1Fingerprint = sha1Fingerprint
        self.names = names
        self.key = key
        self.notBefore = notBefore
        self.notAfter = notAfter
        self.traits = traits
        self.timestampCount = timestampCount
    }

    package var pin: Pin { key.pin }
    package var isSelfSigned: Bool { traits.contains(.selfSigned) }
    package var isSelfIssued: Bool { names.issuer == names.subject }
    package var hostNames: [String] { names.dns + names.addresses }
    /// The shortest name that a person would know it by.
    package var label: String { names.commonName ?? hostNames.first ?? names.subject }
    /// Both ends count: a certificate is still valid in the second `notAfter`.
    package var lifetime: Double { notAfter.timeIntervalSince(notBefore) + 1 }
    package var lifetimeDays: Int { Int((lifetime / .day).rounded(.up)) }

    /// A new certificate may start this many seconds from now, since its CA's clock may be ahead.
    package static let clockSkew: Double = 60

    package func hasExpired(at time: Date) -> Bool { time >= notAfter + 1 }
    package func isCurrent(at time: Date) -> Bool { time >= notBefore && !hasExpired(at: time) }

    /// The moment nearest to `time` at which it is valid.
    package func nearestValidMoment(to time: Date) -> Date { max(notBefore, min(time, notAfter)) }

    /// Whether a subject alternative name covers `host`. The common name does not count.
    package func covers(_ host: Host) -> Bool {
        host.isAddress ? names.addresses.contains(host.name) : names.dns.contains(where: host.matches(certificateName:))
    }

    package static func == (left: Certificate, right: Certificate) -> Bool {
        left === right || left.fingerprint == right.fingerprint
    }

    package func hash(into hasher: inout Hasher) { hasher.combine(fingerprint) }
}

extension Certificate {
    package func hasNameAndKey(of other: Certificate) -> Bool {
        pin == other.pin && names.subject.lowercased() == other.names.subject.lowercased()
    }

    package func sharesName(with other: Certificate) -> Bool {
        guard !hostNames.isEmpty || !other.hostNames.isEmpty else { return names.subject == other.names.subject }
        return hostNames.contains { other.hostNames.contains($0) || Host(canonical: $0).map(other.covers) == true }
            || other.hostNames.contains { Host(canonical: $0).map(covers) == true }
    }
}

extension Certificate {
    /// `now`, or the start of a certificate that has only just been issued.
    package func momentToJudge(at now: Date) -> Date {
        notBefore.timeIntervalSince(now) < Certificate.clockSkew ? max(notBefore, now) : now
    }
}

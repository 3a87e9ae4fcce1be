import Support

/// A pin as an app declares it.
package struct DeclaredPin: Codable, Hashable, Sendable {
    package enum Level: String, Codable, CaseIterable, Sendable { case leaf, ca, any }
    package let pin: Pin
    package let level: Level
    package let place: Place

    /// `pin` is then the SHA-256 or the SHA-1 of a whole certificate.
    package var isWholeCertificate: Bool?

    package init(certificate fingerprint: Pin, level: Level, place: Place) {
        self.init(fingerprint, level: level, place: place)
        isWholeCertificate = true
    }

    package init(_ pin: Pin, level: Level, place: Place) {
        self.pin = pin
        self.level = level
        self.place = place
    }

    /// Whether it names `certificate`, standing `position` steps above the leaf.
    package func matches(_ certificate: Certificate, position: Int) -> Bool {
        let isNamed =
            isWholeCertificate == true
            ? pin == certificate.fingerprint || pin == certificate.sha1Fingerprint
            : pin == certificate.pin || pin == certificate.key.sha1Pin
        return isNamed && (level == .any || (level == .leaf) == (position == 0))
    }
}

extension [DeclaredPin] {
    /// Each is declared as a CA's, or is the key of a well-known CA.
    package var areAllOfAuthorities: Bool { allSatisfy { $0.level == .ca || KnownAuthority.of($0.pin) != nil } }

    /// Whether one of them is a hash of `key`, at whatever level.
    package func hasPin(for key: PublicKey) -> Bool { contains { $0.pin == key.pin || $0.pin == key.sha1Pin } }
}

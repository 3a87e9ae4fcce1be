/// A pin as an app declares it.
package struct DeclaredPin: Codable, Hashable, Sendable {
    package enum Level: String, Codable, CaseIterable, Sendable { case leaf, ca, any }
    package let pin: Pin
    package let level: Level
    package let place: Place

    /// `pin` is then the SHA-256 of a whole certificate.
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
            ? pin == certificate.fingerprint : pin == certificate.pin || pin == certificate.key.sha1Pin
        return isNamed && (level == .any || (level == .leaf) == (position == 0))
    }
}

/// What one client demands of the hosts that match one pattern.
package struct Policy: Codable, Sendable {
    package enum Enforcement: String, Codable, Sendable {
        case enforced, reportOnly
        /// Set by a build variable.
        case undecided
    }

    package let pattern: HostPattern
    package let place: Place
    /// The pins that the client can use.
    package var pins: [DeclaredPin] = []
    /// The levels for which a list of pins applies, even a list with nothing usable in it.
    package var lists: Set<DeclaredPin.Level> = []
    /// Some pin is set by a build variable, so a mismatch proves nothing.
    package var hasUndecidedPins: Bool = false
    package var expires: Day?
    package var enforcement: Enforcement = .enforced
    package var anchors: Anchors?
    /// The only types of key that a hand-written pinner can hash, as in "EC P-256".
    package var keyTypes: [String]?
    /// The condition in the code under which the pins are added. It is taken to hold.
    package var condition: String?

    package init(pattern: HostPattern, place: Place) {
        self.pattern = pattern
        self.place = place
    }

    /// False for an entry that only exempts a host, or sets something other than pins.
    package var hasPinList: Bool { !lists.isEmpty }
    package var constrains: Bool { hasPinList || anchors?.restricts == true }
}

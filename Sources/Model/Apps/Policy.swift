import Support

/// What one client demands of the hosts that match one pattern.
package struct Policy: Codable, Hashable, Sendable {
    package enum Enforcement: String, Codable, Sendable {
        case enforced, reportOnly
        /// Set by a build variable.
        case undecided
    }

    package let pattern: HostPattern
    package var place: Place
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
    /// The pins take the place of ordinary validation.
    package var replacesValidation: Bool?
    /// Whether Android demands Certificate Transparency. Nil leaves it to the platform.
    package var needsTransparency: Bool?

    /// Firmware on Mbed TLS, which the ESP32 and Zephyr build without a check of dates unless they are told to.
    package var lacksClock: Bool?
    /// The port that the client connects to, where its code says so and that is not 443.
    package var port: Int?

    package init(pattern: HostPattern, place: Place) {
        self.pattern = pattern
        self.place = place
    }

    /// False for an entry that only exempts a host, or sets something other than pins.
    package var hasPinList: Bool { !lists.isEmpty }
    /// Also true if a build variable decides it.
    package var isEnforced: Bool { enforcement != .reportOnly }
    package var constrains: Bool { hasPinList || anchors?.restricts == true }
}

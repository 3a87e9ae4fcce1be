/// A pin as an app declares it.
package struct DeclaredPin: Hashable, Sendable {
    package enum Level: String, CaseIterable, Sendable { case leaf, ca, any }
    package let pin: Pin
    package let level: Level
    package let place: Place

    package init(_ pin: Pin, level: Level, place: Place) {
        self.pin = pin
        self.level = level
        self.place = place
    }

    /// Whether it names `key`, standing `position` steps above the leaf.
    package func matches(_ key: PublicKey, position: Int) -> Bool {
        (pin == key.pin || pin == key.sha1Pin) && (level == .any || (level == .leaf) == (position == 0))
    }
}

/// The trust anchors that an Android config states for a host.
package struct Anchors: Sendable {
    package var trustsDevice: Bool = false
    package var deviceOverridesPins: Bool = false
    /// Certificates shipped in the app, each with its `overridePins`.
    package var bundled: [Certificate: Bool] = [:]
    /// References whose files could not be found.
    package var missing: [String] = []
    package let place: Place

    package init(place: Place) { self.place = place }

    /// Trusting only certificates of its own is pinning with no pin set.
    package var restricts: Bool { !trustsDevice && !(bundled.isEmpty && missing.isEmpty) }
}

/// What one client demands of the hosts that match one pattern.
package struct Policy: Sendable {
    package enum Enforcement: Sendable {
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

    package init(pattern: HostPattern, place: Place) {
        self.pattern = pattern
        self.place = place
    }

    /// False for an entry that only exempts a host, or sets something other than pins.
    package var hasPinList: Bool { !lists.isEmpty }
    package var constrains: Bool { hasPinList || anchors?.restricts == true }
}

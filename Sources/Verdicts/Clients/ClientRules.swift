import Model

/// What a client makes of the text of a pin.
package enum PinReading: Equatable {
    case usable(Pin)
    /// The client accepts it, and no key can match it.
    case useless
    /// The client throws.
    case fatal

    init(sha256 bytes: [UInt8]?, otherwise: PinReading) {
        self = bytes.flatMap { $0.count == 32 ? .usable(Pin(digest: $0)) : nil } ?? otherwise
    }
}

/// How one client reads pins and patterns, and judges a chain.
package protocol ClientRules: Sendable {
    var title: String { get }
    /// The only system that it runs on, if that is a phone's.
    var platform: Platform? { get }
    /// Of several matching policies, only the most specific applies.
    var takesMostSpecificOnly: Bool { get }
    /// Each policy that matches a host must accept. Otherwise their pins are pooled.
    var demandsEachPolicy: Bool { get }
    var throwsOnBadPattern: Bool { get }
    /// Seconds after 00:00 UTC on the expiry date for which some device still enforces the pins.
    /// Nil if its pins never expire.
    var expiryLag: Double? { get }
    var inlineForm: InlineForm { get }
    func read(pin text: String) -> PinReading
    func read(pattern text: String, includeSubdomains: Bool) -> HostPattern
    func judge(_ connection: ClientConnection) -> ClientResult
}

extension ClientRules {
    package var demandsEachPolicy: Bool { false }
    package var takesMostSpecificOnly: Bool { false }
    package var throwsOnBadPattern: Bool { false }
    package var platform: Platform? { nil }
    package var expiryLag: Double? { nil }
    package var inlineForm: InlineForm { InlineForm() }
}

/// How the config writes one client's pins.
package struct InlineForm: Sendable {
    /// For each config key that holds pins, the prefix that the client wants before a bare one.
    package var prefixes: [String: String] = ["sha256": ""]
    /// Splits a text that may hold several pins.
    package var split: @Sendable (String) -> [String] = { [$0] }
    /// The level that its pins have, whatever the config says.
    package var fixedLevel: DeclaredPin.Level?
    /// The config must say `leaf` or `ca`.
    package var needsLevel: Bool = false
    /// An empty list pins nothing. Otherwise it refuses everything.
    package var ignoresEmptyList: Bool = false
    package var throwsWithoutTwoPins: Bool = false
    package var throwsOnRepeatedHost: Bool = false
}

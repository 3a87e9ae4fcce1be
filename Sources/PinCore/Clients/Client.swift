import FoundationEssentials

/// A TLS stack that enforces pins by rules of its own.
package enum Client: String, Codable, CaseIterable, Sendable {
    case generic, apple, android, trustkit, okhttp, curl, alamofire, afnetworking
    case okhttpLegacy = "okhttp-legacy"

    package var title: String { rules.title }

    var rules: any ClientRules {
        switch self {
        case .generic: GenericRules()
        case .apple: AppleRules()
        case .android: AndroidRules()
        case .trustkit: TrustKitRules()
        case .okhttp: OkHttpRules(isLegacy: false)
        case .okhttpLegacy: OkHttpRules(isLegacy: true)
        case .curl: CurlRules()
        case .alamofire: GenericRules(title: "Alamofire", validator: AppleRules.validator)
        case .afnetworking: GenericRules(title: "AFNetworking", validator: AppleRules.validator)
        }
    }

    /// The instant from which no device enforces a pin set that expires on `day`.
    package func lapse(of day: Day) -> Date { day.start + rules.expiryLag }
}

enum PinReading: Equatable {
    case usable(Pin)
    /// The client accepts it, and no key can match it.
    case useless
    /// The client throws.
    case fatal

    init(sha256 bytes: [UInt8]?, otherwise: PinReading) {
        self = bytes.flatMap { $0.count == 32 ? .usable(Pin(digest: $0)) : nil } ?? otherwise
    }
}

protocol ClientRules: Sendable {
    var title: String { get }
    /// Of several matching policies, only the most specific applies.
    var takesMostSpecificOnly: Bool { get }
    var throwsOnBadPattern: Bool { get }
    /// Seconds after 00:00 UTC on the expiry date for which some device still enforces the pins.
    var expiryLag: Double { get }

    func read(pin text: String) -> PinReading
    func read(pattern text: String, includeSubdomains: Bool) -> HostPattern
    func judge(_ connection: ClientConnection) -> ClientResult
}

extension ClientRules {
    var takesMostSpecificOnly: Bool { false }
    var throwsOnBadPattern: Bool { false }
    var expiryLag: Double { 0 }
}

import Model
import Support

extension Client {
    package static let apple: Client = Client(name: "apple", rules: AppleRules())
    /// These two pin like any hand-written check, after the validation of Apple's systems.
    package static let alamofire: Client = Client(
        name: "alamofire",
        rules: GenericRules(title: "Alamofire", validator: AppleRules.validator, expiryLag: nil, platform: .ios))
    package static let afNetworking: Client = Client(
        name: "afnetworking",
        rules: GenericRules(title: "AFNetworking", validator: AppleRules.validator, expiryLag: nil, platform: .ios))
}

/// `NSPinnedDomains`: leaf lists are pooled, CA lists are pooled, and both must match on some valid path.
/// Follows `SecPolicy.c` and `SecPolicyServer.c` in apple-oss-distributions/Security, tags 59754 to 61439.
struct AppleRules: ClientRules {
    let title: String = "App Transport Security"
    let platform: Platform? = .ios
    let inlineForm: InlineForm = InlineForm(needsLevel: true)

    /// What Apple's systems ask of any server certificate, before pins.
    static let validator: Validator = Validator(
        fetchesIssuers: true, smallestRSA: 2048, takesEdwardsKeys: false, longestLeafDays: 825, needsServerAuth: true)

    func read(pin text: String) -> PinReading { PinReading(sha256: Base64.apple(text), otherwise: .useless) }

    func read(pattern text: String, includeSubdomains: Bool) -> HostPattern {
        HostPattern(name: text.lowercased(), reach: includeSubdomains ? .selfAndChildren : .exact)
    }

    func judge(_ connection: ClientConnection) -> ClientResult {
        let leafLists = connection.enforced.filter { $0.lists.contains(.leaf) }
        let caLists = connection.enforced.filter { $0.lists.contains(.ca) }
        let onLeaf = connection.requireAny(of: leafLists, level: .leaf, on: [connection.chain.leaf])
        let result = connection.validated(by: AppleRules.validator) { paths in
            let shortestFirst = paths.sorted { $0.certificates.count < $1.certificates.count }
            let tries = shortestFirst.map { connection.requireAny(of: caLists, level: .ca, on: $0.certificates) }
            var onPath = tries.first { $0.outcome == .connects } ?? tries[0]
            onPath = onPath.doubtingMismatch(under: paths)
            return ClientResult.all([onLeaf, onPath])
        }
        // No issuer that the device could fetch would mend a wrong leaf.
        return result.outcome == .unknown && onLeaf.outcome == .refused ? onLeaf : result
    }
}

extension ClientResult {
    /// Whether Apple's systems climb past an anchor that is no root is unconfirmed, so a mismatch below one is open.
    func doubtingMismatch(under paths: [Path]) -> ClientResult {
        guard reason == .pinMismatch, paths.allSatisfy({ !$0.anchor.isSelfSigned }) else { return self }
        var open = ClientResult.unknown(
            .pathDependent, "The trust anchor is not a root, and the device may or may not look above it.")
        open.place = place
        return open
    }
}

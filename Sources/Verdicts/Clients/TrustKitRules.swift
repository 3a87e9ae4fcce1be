import Model
import Support

extension Client {
    package static let trustKit: Client = Client(name: "trustkit", rules: TrustKitRules())
}

/// TrustKit on Apple's systems: the most specific entry, tried from the root down on the path that the system picks.
/// Follows `TSKPinningValidator.m` and `parse_configuration.m` in datatheorem/TrustKit 3.0.7.
struct TrustKitRules: ClientRules {
    let title: String = "TrustKit"
    let platform: Platform? = .ios
    let takesMostSpecificOnly: Bool = true
    let expiryLag: Double? = 0
    let inlineForm: InlineForm = InlineForm(throwsWithoutTwoPins: true)

    private static let hashable: Set<PublicKey.Kind> = [
        .rsa(bits: 2048), .rsa(bits: 3072), .rsa(bits: 4096), .ec(curve: "P-256"), .ec(curve: "P-384"),
    ]

    func read(pin text: String) -> PinReading { PinReading(sha256: Base64.strict(text), otherwise: .fatal) }

    func read(pattern text: String, includeSubdomains: Bool) -> HostPattern {
        HostPattern(name: text, reach: includeSubdomains ? .selfAndDescendants : .exact)
    }

    func judge(_ connection: ClientConnection) -> ClientResult {
        connection.validated(by: AppleRules.validator) { paths in
            guard let policy = connection.current.first else { return .notPinned }
            return ClientResult.ofSystemPick(
                connection.trustedFirst(paths).map { walk($0, policy: policy, connection: connection) }
            )
            .doubtingMismatch(under: paths)
        }
    }

    private func walk(_ path: [Certificate], policy: Policy, connection: ClientConnection) -> ClientResult {
        for certificate in path.reversed() {
            guard TrustKitRules.hashable.contains(certificate.key.kind) else {
                let detail = "TrustKit cannot hash the \(certificate.key.kind) key of \(certificate.label.quoted)."
                return .refused(.unsupportedKey, stage: .pins, detail, at: policy.place)
            }
            if policy.pins.contains(where: { $0.pin == certificate.pin }) { break }
        }
        return connection.requireAny(of: connection.enforced, on: path)
    }
}

/// Pins whose client is not named. Each matching policy must accept, on whichever path the system picks.
struct GenericRules: ClientRules {
    var title: String = "The client"
    var validator: Validator = Validator()

    func read(pin text: String) -> PinReading { Pin(pasted: text).map(PinReading.usable) ?? .useless }

    func read(pattern text: String, includeSubdomains: Bool) -> HostPattern {
        let name = text.trimmed.lowercased()
        if name == "*" { return .everyHost }
        return HostPattern(
            wildcard: name.hasSuffix(".") ? String(name.dropLast()) : name, includeSubdomains: includeSubdomains)
    }

    func judge(_ attempt: Attempt) -> Judgement {
        attempt.validated(by: validator) { paths in
            .ofSystemPick(attempt.trustedFirst(paths).map { attempt.requireEach(of: attempt.enforced, on: $0) })
        }
    }
}

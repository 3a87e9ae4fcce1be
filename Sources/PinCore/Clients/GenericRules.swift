/// Pins whose client is not named. Each matching policy must accept, on whichever path the system picks.
struct GenericRules: ClientRules {
    let title: String = "The client"

    func read(pin text: String) -> PinReading { Pin(pasted: text).map(PinReading.usable) ?? .useless }

    func read(pattern text: String, includeSubdomains: Bool) -> HostPattern {
        let name = text.trimmed.lowercased()
        if name == "*" { return .everyHost }
        return HostPattern(
            wildcard: name.hasSuffix(".") ? String(name.dropLast()) : name, includeSubdomains: includeSubdomains)
    }

    func judge(_ attempt: Attempt) -> Judgement {
        attempt.validated(by: Validator()) { paths in
            .ofSystemPick(attempt.trustedFirst(paths).map { attempt.requireEach(of: attempt.enforced, on: $0) })
        }
    }
}

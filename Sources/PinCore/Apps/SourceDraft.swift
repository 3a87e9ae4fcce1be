/// A source being read. Pins and patterns pass through its client's rules here, so none is dropped silently.
/// Saved pin files hold it as JSON, so a new member, here or in a policy, must be optional.
package struct SourceDraft: Codable, Sendable {
    package let file: String
    package let client: Client
    package var policies: [Policy] = []
    package var problems: [SourceProblem] = []
    package var baseAnchors: Anchors?
    package var blindSpot: String?
    package var unreadable: String?
    package var loosePins: Set<Pin> = []
    package var reportHosts: [String] = []

    package init(file: String, client: Client) {
        self.file = file
        self.client = client
    }

    package func finish() -> PinSource { PinSource(draft: self) }

    /// Records something that makes the client throw.
    package mutating func reject(at place: Place, _ cause: String, fix: String = "Correct the file and build again.") {
        problems.append(
            SourceProblem(.configRejected, at: place, "\(client.title) would crash the app: \(cause).", fix: fix))
    }

    /// Records something that the file leaves to the build or to run time.
    package mutating func undecided(at place: Place, host: String? = nil, _ what: String) {
        problems.append(
            SourceProblem(
                .pinsUnreadable, at: place, host: host, "The file does not tell \(what).",
                fix: "Give pinwatch the file as built, with everything that it refers to."))
    }

    /// The pin that the client reads from `text`, or nil with the reason recorded.
    package mutating func pin(_ text: String, level: DeclaredPin.Level, at place: Place, host: String?) -> DeclaredPin?
    {
        let reading = client.rules.read(pin: text)
        if case .usable(let pin) = reading { return DeclaredPin(pin, level: level, place: place) }
        let diagnosis = PinDiagnosis(text)
        let effect = reading == .fatal ? "throws on" : "can never match"
        problems.append(
            SourceProblem(
                .malformedPin, at: place, host: host, "\(client.title) \(effect) \(diagnosis.description).",
                fix: diagnosis.fix))
        if reading == .fatal { reject(at: place, "a pin is malformed", fix: diagnosis.fix) }
        return nil
    }

    /// The pattern that the client reads from `text`. If the client would throw, that is recorded.
    package mutating func pattern(_ text: String, includeSubdomains: Bool, at place: Place) -> HostPattern {
        let pattern = client.rules.read(pattern: text, includeSubdomains: includeSubdomains)
        if let flaw = pattern.flaw, client.rules.throwsOnBadPattern {
            reject(at: place, "\(text.quoted) is no host pattern, since \(flaw)")
        }
        return pattern
    }

    package mutating func add(_ policy: Policy) {
        policies.append(policy)
        let name = policy.pattern.written
        if let flaw = policy.pattern.flaw, policy.constrains, !client.rules.throwsOnBadPattern {
            problems.append(
                SourceProblem(
                    .neverMatches, at: policy.place, host: name,
                    "No host can match \(name.quoted), so its pins protect nothing: \(flaw).",
                    fix: "Write the bare host name in lower case, and use the client's own setting for subdomains."))
        }
        if policy.enforcement == .reportOnly, policy.hasPinList {
            bypassed(at: policy.place, host: name, "are only reported, not enforced", fix: "Turn enforcement on.")
        }
    }

    /// Records a setting that undoes the pins for `host`.
    package mutating func bypassed(at place: Place, host: String, _ how: String, fix: String) {
        problems.append(
            SourceProblem(.pinningBypassed, at: place, host: host, "The pins for \(host) \(how).", fix: fix))
    }
}

extension PinSource {
    /// The stand-in for a file that could not be read.
    package static func unreadable(_ error: InputError) -> PinSource {
        var draft = SourceDraft(file: error.place.file, client: .generic)
        draft.unreadable = "\(error)."
        draft.problems = [
            SourceProblem(
                .pinsUnreadable, at: error.place, "The pins could not be read, so nothing is known: \(error).",
                fix: "Correct the file or its path.")
        ]
        return draft.finish()
    }
}

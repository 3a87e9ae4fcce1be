import Model
import Support
import System
import Verdicts

/// Pins and patterns pass through their client's rules here, so none is dropped silently.
extension SourceDraft {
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
        // No app reads these two clients' hosts, so a URL or a port there can only mean its host.
        let isAddressed = [.generic, .curl].contains(client) && text.contains(":")
        let name = isAddressed ? (try? TypedHost(text))?.host.name ?? text : text
        let pattern = client.rules.read(pattern: name, includeSubdomains: includeSubdomains)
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

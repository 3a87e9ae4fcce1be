import Model
import Support
import System
import Verdicts

extension String {
    /// Xcode fills in `$(NAME)` and `${NAME}` when it builds.
    package var holdsBuildVariable: Bool { contains("$(") || contains("${") }
}

/// What the readers of all kinds of source share.
extension SourceDraft {
    package mutating func addReportURLs(_ urls: [String]) {
        reportHosts = (reportHosts + urls.compactMap { try? TypedHost($0).host.name }).distinct
    }

    /// Records that something may be pinned which cannot be seen, so that no host counts as covered.
    package mutating func leaveOpen(
        at place: Place, _ what: String, fix: String = "Write the pins in the config, or give the whole source tree."
    ) {
        problems.append(SourceProblem(.pinsUnreadable, at: place, "The file does not tell \(what).", fix: fix))
        blindSpot = "\(place) does not tell \(what)."
    }

    /// Adds one policy with these pins for each of `hosts`.
    package mutating func add(
        _ texts: [String], level: DeclaredPin.Level = .any, hosts: [String], at place: Place,
        adjust: (inout Policy) -> Void = { _ in }
    ) {
        let pins = texts.compactMap { pin($0, level: level, at: place, host: nil) }
        for host in hosts {
            var policy = Policy(pattern: pattern(host, includeSubdomains: false, at: place), place: place)
            policy.pins = pins
            policy.lists = [level]
            adjust(&policy)
            add(policy)
        }
    }

    package mutating func undecidedHost(_ text: String, at place: Place) {
        undecided(at: place, "which host \(text.quoted) stands for")
        blindSpot = "The pinned host \(text.quoted) is decided when the app is built or run."
    }

    package mutating func addPlistPin(
        _ text: String, level: DeclaredPin.Level, at place: Place, to policy: inout Policy
    ) {
        if text.holdsBuildVariable {
            policy.hasUndecidedPins = true
            undecided(at: place, host: policy.pattern.name, "which pin \(text.quoted) stands for")
        } else if let pin = pin(text, level: level, at: place, host: policy.pattern.name) {
            policy.pins.append(pin)
        }
    }

    /// Records something that was meant to pin, and that the client passes over.
    package mutating func ignored(at place: Place, host: String?, _ what: String, fix: String) {
        problems.append(
            SourceProblem(.neverMatches, at: place, host: host, "\(client.title) ignores \(what).", fix: fix))
    }
}

extension SourceDraft {
    package static let flavorFix: String = "Name it with --flavor, or with `flavor` on the release."
}

import Documents
import Model
import PinReading
import Support
import Verdicts

/// `NSAppTransportSecurity` > `NSPinnedDomains`.
struct ApplePins {
    private var draft: SourceDraft

    private static let lists: [(key: String, level: DeclaredPin.Level)] = [
        ("NSPinnedLeafIdentities", .leaf), ("NSPinnedCAIdentities", .ca),
    ]
    private static let pinKey: String = "SPKI-SHA256-BASE64"

    static func source(in root: Node) throws(InputError) -> PinSource {
        var reader = ApplePins(draft: SourceDraft(file: root.place.file, client: .apple))
        reader.draft.build = InfoPlist.build(in: root)
        let security = root["NSAppTransportSecurity"]
        if let domains = security?["NSPinnedDomains"] {
            guard let entries = domains.entries else { throw domains.error("NSPinnedDomains must be a dictionary") }
            for entry in entries { try reader.read(entry) }
        }
        reader.noteMisplacedKeys(in: root, path: [])
        if let security { reader.noteExceptions(in: security) }
        if let override = root["SecTrustPinningRequired"], !reader.draft.policies.isEmpty {
            reader.draft.undecided(at: override.place, "which pins apply, since SecTrustPinningRequired replaces them")
            reader.draft.unreadable = "SecTrustPinningRequired replaces the pins by undocumented rules."
        }
        return reader.draft.finish()
    }

    private mutating func read(_ entry: Node.Entry) throws(InputError) {
        guard let settings = entry.value.entries else {
            throw entry.value.error("the pinned domain \(entry.key.quoted) must be a dictionary")
        }
        guard !entry.key.holdsBuildVariable else { return draft.undecidedHost(entry.key, at: entry.place) }
        let flag = entry.value["NSIncludesSubdomains"]
        let pattern = draft.pattern(entry.key, includeSubdomains: flag?.isTrue == true, at: entry.place)
        var policy = Policy(pattern: pattern, place: entry.place)
        for (key, level) in ApplePins.lists {
            if let list = entry.value[key] { read(list, key: key, level: level, into: &policy) }
        }
        if let flag, flag.boolValue, !flag.isTrue {
            draft.ignored(
                at: flag.place, host: pattern.name, "NSIncludesSubdomains, which is not a boolean",
                fix: "Write <true/>.")
        }
        let known = ApplePins.lists.map(\.key) + ["NSIncludesSubdomains"]
        for setting in settings where !known.contains(setting.key) {
            guard let meant = nearestSpelling(of: setting.key, among: known) else { continue }
            draft.ignored(
                at: setting.place, host: pattern.name, "the key \(setting.key.quoted)", fix: "Write \(meant).")
        }
        draft.add(policy)
    }

    /// A list applies however it is written. One with nothing usable in it refuses every chain.
    private mutating func read(_ list: Node, key: String, level: DeclaredPin.Level, into policy: inout Policy) {
        policy.lists.insert(level)
        let host = policy.pattern.name
        let shape = "Write \(key) as an array of dictionaries, each with the one key \(ApplePins.pinKey)."
        guard let items = list.list, !items.isEmpty else {
            let message = "\(key) is \(list.list == nil ? "not an array" : "empty"), so it matches no key."
            return draft.problems.append(SourceProblem(.malformedPin, at: list.place, host: host, message, fix: shape))
        }
        for item in items {
            guard let value = item[ApplePins.pinKey], let text = value.text else {
                let message = "An item of \(key) has no \(ApplePins.pinKey) string, so it matches no key."
                draft.problems.append(SourceProblem(.malformedPin, at: item.place, host: host, message, fix: shape))
                continue
            }
            draft.addPlistPin(text, level: level, at: value.place, to: &policy)
        }
    }

    private mutating func noteMisplacedKeys(in node: Node, path: [String]) {
        for entry in node.entries ?? [] where path + [entry.key] != ["NSAppTransportSecurity", "NSPinnedDomains"] {
            if entry.key == "NSPinnedDomains" || ApplePins.lists.contains(where: { $0.key == entry.key }) {
                draft.ignored(
                    at: entry.place, host: nil, "\(entry.key) where it stands",
                    fix: "Move the pins to NSAppTransportSecurity > NSPinnedDomains > the domain.")
            } else {
                noteMisplacedKeys(in: entry.value, path: path + [entry.key])
            }
        }
    }

    private mutating func noteExceptions(in security: Node) {
        let pinned = draft.policies.filter(\.hasPinList).map(\.pattern)
        let insecure = (security["NSExceptionDomains"]?.entries ?? []).filter { exception in
            ["NSExceptionAllowsInsecureHTTPLoads", "NSTemporaryExceptionAllowsInsecureHTTPLoads"].contains {
                exception.value[$0]?.isTrue == true
            }
        }
        let arbitrary = InfoPlist.arbitraryLoads(in: security)
        for pattern in pinned {
            let exception = insecure.first { entry in
                let name = entry.key.lowercased()
                return name == pattern.name
                    || entry.value["NSIncludesSubdomains"]?.isTrue == true && pattern.name.hasSuffix("." + name)
                    || pattern.includesSubdomains && Host(canonical: name)?.parents.first == pattern.name
            }
            if let exception {
                draft.bypassed(
                    at: exception.place, host: pattern.name, "do not bind plain HTTP, which an exception allows there",
                    fix: "Remove the exception for this domain.")
            } else if let arbitrary, arbitrary.isTrue, security["NSExceptionDomains"]?[pattern.name] == nil {
                draft.bypassed(
                    at: arbitrary.place, host: pattern.name,
                    "do not bind plain HTTP, which NSAllowsArbitraryLoads allows",
                    fix:
                        "Remove NSAllowsArbitraryLoads, or list the domain under NSExceptionDomains without that leave."
                )
            }
        }
    }
}

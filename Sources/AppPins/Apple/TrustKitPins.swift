import Documents
import Model
import PinReading
import Support
import Verdicts

/// TrustKit's configuration dictionary. Whatever breaks its rules throws when the app sets it up.
struct TrustKitPins {
    private var draft: SourceDraft

    /// The string behind `kTSKExcludeSubdomainFromParentPolicy`, with TrustKit's own slip in it.
    static let exclusionKey: String = "kSKExcludeSubdomainFromParentPolicy"

    static func source(in settings: Node) -> PinSource {
        var reader = TrustKitPins(draft: SourceDraft(file: settings.place.file, client: .trustKit))
        let domains = settings["TSKPinnedDomains"]?.entries ?? []
        if domains.isEmpty { reader.draft.reject(at: settings.place, "TSKPinnedDomains lists no domain") }
        for domain in domains { reader.read(domain) }
        let parents = reader.draft.policies.filter { $0.pattern.includesSubdomains }
        for exempt in reader.draft.policies where !exempt.hasPinList && reader.draft.blindSpot == nil {
            guard !parents.contains(where: { exempt.pattern.name.hasSuffix("." + $0.pattern.name) }) else { continue }
            reader.draft.reject(
                at: exempt.place, "\(exempt.pattern.name) is excluded, but no parent domain includes it")
        }
        return reader.draft.finish()
    }

    private mutating func read(_ domain: Node.Entry) {
        guard !domain.key.holdsBuildVariable else { return draft.undecidedHost(domain.key, at: domain.place) }
        let settings = domain.value
        let subdomains = settings["TSKIncludeSubdomains"]
        let pattern = draft.pattern(domain.key, includeSubdomains: subdomains?.boolValue == true, at: domain.place)
        var policy = Policy(pattern: pattern, place: domain.place)
        if settings[TrustKitPins.exclusionKey]?.boolValue == true {
            if settings.entries?.count != 1 {
                draft.reject(at: domain.place, "\(TrustKitPins.exclusionKey) must be the only key of its domain")
            }
            return draft.add(policy)
        }
        if let subdomains, subdomains.text?.holdsBuildVariable == true {
            draft.undecidedHost("*." + domain.key, at: subdomains.place)
        }
        if let enforce = settings["TSKEnforcePinning"] {
            policy.enforcement = enforce.boolValue ? .enforced : .reportOnly
            if let text = enforce.text, text.holdsBuildVariable {
                policy.enforcement = .undecided
                policy.condition = text
            }
        }
        policy.expires = settings["TSKExpirationDate"]?.text.flatMap { $0.contains("T") ? nil : Day(leading: $0) }
        draft.addReportURLs(settings["TSKReportUris"]?.list?.compactMap(\.text) ?? [])
        readPins(settings["TSKPublicKeyHashes"], into: &policy)
        draft.add(policy)
    }

    private mutating func readPins(_ hashes: Node?, into policy: inout Policy) {
        policy.lists = [.any]
        let items = hashes?.list ?? []
        for item in items { draft.addPlistPin(item.text ?? "", level: .any, at: item.place, to: &policy) }
        let needed = policy.enforcement == .enforced ? 2 : 1
        if policy.pins.count == items.count, Set(policy.pins.map(\.pin)).count < needed {
            draft.reject(
                at: hashes?.place ?? policy.place,
                "\(policy.pattern.name) needs \(counted(needed, "distinct pin")) in TSKPublicKeyHashes",
                fix: "Add the pin of a backup key.")
        }
    }
}

extension Node {
    /// The value as Objective-C's `boolValue` reads it, from a boolean, a number or a string.
    var boolValue: Bool {
        switch value {
        case .boolean(let flag): flag
        case .number(let number): number != 0
        case .text(let text): text.trimmed.drop { "+-0".contains($0) }.first.map("YyTt123456789".contains) ?? false
        default: false
        }
    }
}

import Documents
import Model
import PinReading
import Support
import Verdicts

/// A network security config, read as the platform reads it once aapt2 has compiled it.
struct AndroidConfig {
    /// What a config states or inherits. Each part comes whole from the nearest level that states it.
    private struct Settings {
        var pinSet: Policy?
        var anchors: StatedAnchors?
        var trustKit: Element?
        var needsTransparency: Bool?
    }

    private let resources: any AndroidResources
    private var draft: SourceDraft
    private var debugAnchors: StatedAnchors?
    private var names: Set<String> = []

    private static let rootName: String = "network-security-config"

    /// A part of a config that stands alone as the root is a config too, and one that crashes.
    static func recognises(_ root: Element) -> Bool {
        let parts = ["base-config", "domain-config", "debug-overrides"]
        return nearestSpelling(of: root.name, among: [rootName] + parts) != nil
            || root.children.contains { parts.contains($0.name) }
    }

    static func source(from root: Element, resources: any AndroidResources, isDebuggable: Bool) throws(InputError)
        -> PinSource
    {
        var reader = AndroidConfig(resources: resources, draft: SourceDraft(file: root.place.file, client: .android))
        reader.checkRoot(root)
        let debug = reader.only("debug-overrides", in: root)
        if isDebuggable, let overrides = debug == nil ? try reader.companionOverrides() : debug {
            reader.debugAnchors = try reader.outerSettings(overrides).anchors
        }
        var base = Settings()
        if let element = reader.only("base-config", in: root) { base = try reader.outerSettings(element) }
        reader.draft.baseNeedsTransparency = base.needsTransparency
        reader.draft.baseAnchors = reader.effectiveAnchors(base)?.anchors
        for config in root.children(named: "domain-config") { try reader.read(config, inheriting: base) }
        reader.noteIgnoredPins(in: root, known: ["base-config", "domain-config", "debug-overrides"])
        return reader.draft.finish()
    }

    private mutating func checkRoot(_ root: Element) {
        guard root.name != AndroidConfig.rootName else { return }
        draft.reject(at: root.place, "the root element is <\(root.name)>, not <\(AndroidConfig.rootName)>")
    }

    private mutating func companionOverrides() throws(InputError) -> Element? {
        guard let root = try resources.debugCompanion() else { return nil }
        checkRoot(root)
        return only("debug-overrides", in: root)
    }

    /// `base-config` or `debug-overrides`, which may hold anchors and nothing about domains.
    private mutating func outerSettings(_ element: Element) throws(InputError) -> Settings {
        for child in element.children where ["domain", "pin-set", "domain-config"].contains(child.name) {
            draft.reject(at: child.place, "<\(child.name)> is not allowed in <\(element.name)>")
        }
        let stated = try anchors(in: element)
        return Settings(anchors: stated, needsTransparency: needsTransparency(element, anchors: stated))
    }

    /// Anchors from the user or from the app turn Certificate Transparency off, unless it is asked for beside them.
    private func needsTransparency(_ config: Element, anchors: StatedAnchors?) -> Bool? {
        config.children(named: "certificateTransparency").last?.flag("enabled")
            ?? (anchors?.hasPrivateRoots == true ? false : nil)
    }

    private mutating func anchors(in config: Element) throws(InputError) -> StatedAnchors? {
        guard let element = only("trust-anchors", in: config) else { return nil }
        return try StatedAnchors(
            element, isDebug: config.name == "debug-overrides", resources: resources, draft: &draft)
    }

    private func effectiveAnchors(_ settings: Settings) -> StatedAnchors? {
        guard let debugAnchors else { return settings.anchors }
        var all = settings.anchors ?? StatedAnchors(platformDefaultAt: debugAnchors.anchors.place)
        all.add(debugAnchors)
        return all
    }

    private mutating func read(_ config: Element, inheriting parent: Settings) throws(InputError) {
        var settings = parent
        let domains = config.children(named: "domain")
        if domains.isEmpty { draft.reject(at: config.place, "<domain-config> has no <domain>") }
        let stated = try anchors(in: config)
        settings.anchors = stated ?? parent.anchors
        settings.needsTransparency = needsTransparency(config, anchors: stated) ?? parent.needsTransparency
        if let element = only("pin-set", in: config) { settings.pinSet = pinSet(element) }
        settings.trustKit = config.children(named: "trustkit-config").last ?? parent.trustKit
        for domain in domains { add(domain, settings: settings) }
        for nested in config.children(named: "domain-config") { try read(nested, inheriting: settings) }
        noteIgnoredPins(in: config, known: ["pin-set", "domain-config"])
    }

    private mutating func add(_ domain: Element, settings: Settings) {
        guard let text = text(of: domain) else { return }
        if text.holdsBuildVariable, settings.pinSet != nil {
            return draft.undecidedHost(text.trimmed, at: domain.place)
        }
        let pattern = draft.pattern(text, includeSubdomains: domain.flag("includeSubdomains"), at: domain.place)
        if !names.insert(pattern.name).inserted { draft.reject(at: domain.place, "\(pattern.name) is listed twice") }
        var policy = Policy(pattern: pattern, place: domain.place)
        let anchors = effectiveAnchors(settings)
        policy.anchors = anchors?.anchors
        policy.needsTransparency = settings.needsTransparency
        if let set = settings.pinSet {
            policy.pins = set.pins
            policy.lists = set.lists
            policy.expires = set.expires
        }
        draft.add(policy)
        guard policy.hasPinList else { return }
        if let written = domain.attributes["includeSubdomains"],
            domain.flag("includeSubdomains", default: true) != pattern.includesSubdomains
        {
            draft.ignored(
                at: domain.place, host: pattern.name, "includeSubdomains=\(written.quoted)", fix: "Write \"true\".")
        }
        if let place = anchors?.overrides.first {
            draft.bypassed(
                at: place, host: pattern.name, "are skipped for chains under an anchor with overridePins",
                fix: "Keep overridePins inside <debug-overrides>, and ship a build that is not debuggable.")
        }
        if let trustKit = settings.trustKit { noteTrustKit(trustKit, on: policy) }
    }

    /// The platform enforces the pins whatever TrustKit is told, except on TrustKit's own sockets.
    private mutating func noteTrustKit(_ element: Element, on policy: Policy) {
        draft.addReportURLs(element.children(named: "report-uri").map { $0.texts.joined().trimmed })
        if element.attributes["enforcePinning"]?.lowercased() != "true" {
            draft.bypassed(
                at: element.place, host: policy.pattern.name, "are only reported on connections made through TrustKit",
                fix: "Set enforcePinning=\"true\".")
            return
        }
        // TrustKit's own sockets enforce the pins before Android 7 too.
        draft.isBackported = true
        if Set(policy.pins.map(\.pin)).count < 2 {
            draft.reject(
                at: element.place, "TrustKit needs two distinct pins to enforce \(policy.pattern.name)",
                fix: "Add the pin of a backup key.")
        }
    }

    /// The pins and expiry of a `<pin-set>`, with no host yet.
    private mutating func pinSet(_ element: Element) -> Policy {
        var set = Policy(pattern: .everyHost, place: element.place)
        if let date = element.attributes["expiration"] {
            set.expires = Day(leading: date)
            if set.expires == nil {
                draft.reject(at: element.place, "the expiration \(date.quoted) is not a yyyy-MM-dd date")
            }
        }
        for pin in element.children(named: "pin") {
            set.lists = [.any]
            if case let digest = pin.attributes["digest"], digest?.uppercased() != "SHA-256" {
                draft.reject(
                    at: pin.place, digest.map { "the digest \($0.quoted) is unknown" } ?? "<pin> has no digest",
                    fix: "Write digest=\"SHA-256\".")
            }
            if let text = text(of: pin), let usable = draft.pin(text, level: .any, at: pin.place, host: nil) {
                set.pins.append(usable)
            }
        }
        return set
    }

    /// Blank text is dropped by aapt2, and a comment splits text in two.
    private mutating func text(of element: Element) -> String? {
        let runs = element.texts.map(\.trimmed).filter { !$0.isEmpty }
        if runs.count == 1, element.children.isEmpty { return runs[0] }
        draft.reject(
            at: element.place,
            "<\(element.name)> \(runs.isEmpty ? "has no text" : "holds an element, or a comment in mid-text")")
        return nil
    }

    private mutating func only(_ name: String, in parent: Element) -> Element? {
        let all = parent.children(named: name)
        if all.count > 1 { draft.reject(at: all[1].place, "<\(parent.name)> has a second <\(name)>") }
        return all.first
    }

    private mutating func noteIgnoredPins(in parent: Element, known: Set<String>) {
        func holdsPin(_ element: Element) -> Bool {
            element.name == "pin" || element.children.contains(where: holdsPin)
        }
        for child in parent.children where !known.contains(child.name) && holdsPin(child) {
            draft.ignored(
                at: child.place, host: nil, "<\(child.name)> inside <\(parent.name)>, so those pins protect nothing",
                fix: "Put each <pin> in a <pin-set>, inside a <domain-config>.")
        }
    }
}

import FoundationEssentials
import Model
import Support

/// One build of an app, with the pins that it ships. A class, because every verdict refers to one.
package final class Release: Sendable {
    package let info: ReleaseInfo
    /// Never empty. They stack: all must accept.
    package let sources: [PinSource]
    package let packages: [CompiledCode]
    package let roots: Roots
    /// Percent of the app's users that may be refused.
    package let tolerate: Double
    /// It is upcoming, or its app's newest.
    package let canStillChange: Bool
    /// Files that were given for their pins, and declare none.
    package let filesWithoutPins: [String]
    /// There are such files, and the config does not say that they are meant so.
    package let hasLostPins: Bool

    package init(
        info: ReleaseInfo, sources: [PinSource], packages: [CompiledCode] = [], roots: Roots, tolerate: Double = 0,
        canStillChange: Bool = true,
        isMeantUnpinned: Bool = false
    ) {
        self.info = info
        self.sources = sources
        self.packages = packages
        self.roots = roots
        self.tolerate = tolerate
        self.canStillChange = canStillChange
        // A config that only sets cleartext rules is no fault beside a package or tree that pins elsewhere.
        let pinsSomewhere = sources.contains { $0.constrainsAnything || $0.blindSpot != nil }
        filesWithoutPins = sources.grouped(by: \.file).filter { file in
            let setsOtherRules = !file[0].policies.isEmpty || file[0].baseAnchors != nil
            return file.allSatisfy(\.pinsNothing) && !(setsOtherRules && pinsSomewhere)
        }
        .map { $0[0].file }
        hasLostPins = !filesWithoutPins.isEmpty && !isMeantUnpinned
    }

    /// `--pin` asks a question about a key. It is no set-up that anybody ships.
    package var isFromPinFlag: Bool { sources[0].origin == .pinFlag }
    /// Advice warns only while the release can still be changed.
    package var adviceSeverity: Severity { canStillChange ? .warning : .info }

    /// The hosts that its policies spell out.
    package var exactHosts: [Host] {
        sources.flatMap(\.policies).filter(\.constrains).compactMap(\.pattern.exactHost)
    }

    /// Nothing tells what it pins, for any host.
    package var hasUnknownPins: Bool {
        hasLostPins || sources.contains { $0.unreadable != nil || $0.crash != nil }
    }

    /// It may pin hosts that its files do not name.
    package var mayPinUnnamedHosts: Bool { hasUnknownPins || sources.contains { $0.blindSpot != nil } }

    package func hasUnknownPins(for host: Host) -> Bool {
        hasUnknownPins || sources.contains { $0.blindSpot != nil && $0.policies(for: host).isEmpty }
    }

    package func policies(for host: Host) -> [Policy] { sources.flatMap { $0.policies(for: host) } }

    /// Whether it has pins or restricting anchors for `host`, enforced or not.
    package func constrains(_ host: Host) -> Bool {
        sources.contains { source in
            let policies = source.policies(for: host)
            return policies.isEmpty ? source.baseAnchors?.restricts == true : policies.contains(where: \.constrains)
        }
    }

    /// The pins that it enforces for `host` at `time`.
    package func pins(for host: Host, at time: Date) -> [DeclaredPin] {
        sources.flatMap { $0.currentPolicies(for: host, at: time) }.filter { $0.enforcement != .reportOnly }.flatMap(
            \.pins)
    }
}

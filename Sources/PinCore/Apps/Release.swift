package struct Release: Sendable {
    package let audience: ReleaseInfo
    /// Never empty. They stack: all must accept.
    package let sources: [PinSource]
    package let roots: Roots
    /// Percent of the app's users that may be refused.
    package let tolerate: Double
    /// Whether its pin set-up can still change: it is upcoming, or its app's newest.
    package let canStillChange: Bool

    package init(
        audience: ReleaseInfo, sources: [PinSource], roots: Roots, tolerate: Double = 0, canStillChange: Bool = true
    ) {
        self.audience = audience
        self.sources = sources
        self.roots = roots
        self.tolerate = tolerate
        self.canStillChange = canStillChange
    }

    package func policies(for host: Host) -> [Policy] { sources.flatMap { $0.policies(for: host) } }

    /// Whether it has pins or restricting anchors for `host`, enforced or not.
    package func constrains(_ host: Host) -> Bool {
        sources.contains { source in
            let policies = source.policies(for: host)
            return policies.isEmpty ? source.baseAnchors?.restricts == true : policies.contains(where: \.constrains)
        }
    }

    /// The hosts that its policies spell out.
    package var exactHosts: [Host] {
        sources.flatMap(\.policies).filter(\.constrains).compactMap(\.pattern.exactHost)
    }
}

/// Orders versions by their numbers, so that 4.9 comes before 4.10.
package func isOlder(_ version: String, than other: String) -> Bool {
    func numbers(_ text: String) -> [Int] { text.split { !$0.isNumber }.compactMap { Int($0) } }
    return numbers(version).lexicographicallyPrecedes(numbers(other))
}

extension Release {
    /// Advice warns only while the release can still be changed.
    var adviceSeverity: Severity { canStillChange ? .warning : .info }
}

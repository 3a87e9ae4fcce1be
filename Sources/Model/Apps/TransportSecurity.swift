import Support

/// The exceptions that an Info.plist makes to App Transport Security.
package struct TransportSecurity: Codable, Hashable, Sendable {
    package struct Demands: Codable, Hashable, Sendable {
        package var needsForwardSecrecy: Bool = true
        package var needsTLS13: Bool = false

        package init() {}
    }

    package struct Exception: Codable, Hashable, Sendable {
        let pattern: HostPattern
        let demands: Demands

        package init(_ pattern: HostPattern, demands: Demands) {
            self.pattern = pattern
            self.demands = demands
        }
    }

    package var allowsArbitraryLoads: Bool = false
    package var exceptions: [Exception] = []

    package init() {}

    /// Nil if it does not apply to `host`. The most specific exception counts.
    package func demands(for host: Host) -> Demands? {
        let matching = exceptions.filter {
            $0.pattern.name == host.name || $0.pattern.includesSubdomains && host.parents.contains($0.pattern.name)
        }
        if let exception = matching.max(by: { $0.pattern.name.count < $1.pattern.name.count }) {
            return exception.demands
        }
        let isLocal = host.isAddress || host.name.hasSuffix(".local") || !host.name.contains(".")
        return allowsArbitraryLoads || isLocal ? nil : Demands()
    }
}

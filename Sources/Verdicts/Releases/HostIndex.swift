import Model
import Support

/// Finds, among many hosts, the few that a source's policies may match.
package struct HostIndex {
    private let hosts: [Host]
    /// Positions in `hosts`, by each name that a pattern for them may have.
    private var positions: [String: [Int]] = [:]

    package init(_ hosts: [Host]) {
        self.hosts = hosts
        for (position, host) in hosts.enumerated() {
            for name in host.patternNames { positions[name, default: []].append(position) }
        }
    }

    /// In their order.
    package func hosts(near source: PinSource) -> [Host] {
        Set(source.policies.map(\.pattern.name).distinct.flatMap { positions[$0] ?? [] }).sorted().map { hosts[$0] }
    }
}

extension Host {
    /// The names that a pattern which matches it may have.
    var patternNames: [String] { [name] + parents + ["*"] }
}

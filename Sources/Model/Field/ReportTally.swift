import FoundationEssentials
import Support

/// Counts of failure reports by group and minute. Its size is bounded whatever is sent.
package struct ReportTally: Sendable {
    package enum Kind: String, Sendable {
        case ownChain = "own-chain"
        case straggler
        case foreignChain = "foreign-chain"
        case trustFailed = "trust-failed"
    }

    package struct Group: Hashable, Sendable {
        package let kind: Kind
        package let host: Host
        /// The release, or for a foreign chain its issuer.
        package var label: String

        package init(_ kind: Kind, host: Host, label: String) {
            self.kind = kind
            self.host = host
            self.label = label
        }
    }

    package static let retention: Double = .day
    /// Anybody can send a report that names a new issuer. Hosts and releases come from the config, so those groups are
    /// bounded already.
    private static let mostIssuers: Int = 100

    private var counts: [Group: [Int: Int]] = [:]
    private var issuers: Int = 0

    package init() {}

    package mutating func add(_ wanted: Group, at time: Date) {
        var group = wanted
        if group.kind == .foreignChain, counts[group] == nil {
            if issuers < ReportTally.mostIssuers { issuers += 1 } else { group.label = "other issuers" }
        }
        counts[group, default: [:]][ReportTally.minute(of: time), default: 0] += 1
    }

    package mutating func forget(before time: Date) {
        counts = counts.mapValues { $0.filter { $0.key >= ReportTally.minute(of: time) } }.filter {
            !$0.value.isEmpty
        }
        issuers = counts.keys.count { $0.kind == .foreignChain }
    }

    /// The reports since `time`, to the minute, largest group first.
    package func totals(since time: Date) -> [(group: Group, count: Int)] {
        counts.map { group, minutes in
            (
                group: group,
                count: minutes.filter { $0.key >= ReportTally.minute(of: time) }.values.reduce(0, +)
            )
        }
        .filter { $0.count > 0 }.sorted {
            ($1.count, $0.group.host.name, $0.group.label) < ($0.count, $1.group.host.name, $1.group.label)
        }
    }

    private static func minute(of time: Date) -> Int { Int(time.timeIntervalSince1970 / 60) }
}

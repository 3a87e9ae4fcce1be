import FoundationEssentials

/// What is remembered of a chain.
package struct ChainRecord: Hashable, Sendable, Codable {
    package struct Link: Hashable, Sendable, Codable {
        package let name: String
        package let pin: String

        var title: String { "\(name.quoted) (\(pin))" }
    }

    /// The leaf's.
    package let fingerprint: String
    package let family: String
    package let notAfter: String
    /// From the leaf to the root.
    package let path: [Link]

    package init(_ chain: Chain, fleet: Fleet, at time: Date) {
        let then = max(chain.leaf.notBefore, min(time, chain.leaf.notAfter))
        self.init(path: fleet.path(of: chain, at: then) ?? chain.served)
    }

    init(path: [Certificate]) {
        fingerprint = path[0].fingerprint.base64
        family = path[0].key.kind.family
        notAfter = path[0].notAfter.day.description
        self.path = path.map { Link(name: $0.label, pin: $0.pin.base64) }
    }

    var pathPins: [String] { path.map(\.pin) }
    var key: String? { path.first?.pin }
    var issuer: Link? { path.dropFirst().first }
    var root: Link? { path.count > 1 ? path.last : nil }
}

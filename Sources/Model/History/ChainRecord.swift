import FoundationEssentials
import Support

/// What is remembered of a chain.
package struct ChainRecord: Hashable, Sendable, Codable {
    package struct Link: Hashable, Sendable, Codable {
        package let name: String
        package let pin: String

        package var title: String { "\(name.quoted) (\(pin))" }
    }

    /// The leaf's.
    package let fingerprint: String
    package let family: String
    package let notAfter: String
    /// From the leaf to the root.
    package let path: [Link]

    package init(path: [Certificate]) {
        fingerprint = path[0].fingerprint.base64
        family = path[0].key.kind.family
        notAfter = path[0].notAfter.day.description
        self.path = path.map { Link(name: $0.label, pin: $0.pin.base64) }
    }

    package var key: String? { path.first?.pin }
    package var issuer: Link? { path.dropFirst().first }
    package var root: Link? { path.count > 1 ? path.last : nil }
}

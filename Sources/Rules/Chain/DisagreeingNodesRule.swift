import Model
import Support
import Verdicts

/// Addresses serve different keys of one type.
enum DisagreeingNodesRule: EndpointRule {
    static let questions: Questions = .upkeep

    static func findings(for endpoint: JudgedEndpoint) -> [Finding] {
        endpoint.chains.filter(\.isLive).grouped(by: \.leaf.key.kind.family).compactMap { family in
            let keys = family.grouped(by: \.leaf.pin)
            guard keys.count > 1 else { return nil }
            let name = family[0].leaf.key.kind.family
            let served = keys.map { "\($0[0].leaf.pin) at \(listed($0.flatMap(\.addresses)))" }
            return Finding(
                .nodesDisagree, endpoint: endpoint.name, addresses: family.flatMap(\.addresses), subject: name,
                "The addresses of \(endpoint.name.label) serve \(keys.count) different \(name) keys.",
                detail: served.joined(separator: "; ") + ".", fix: "Deploy one certificate to every node.")
        }
    }
}

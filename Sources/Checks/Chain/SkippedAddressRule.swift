import Model
import Support
import Verdicts

/// This machine has no route for an address family.
enum SkippedAddressRule: EndpointRule {
    static let questions: Questions = .reach

    static func findings(for endpoint: JudgedEndpoint) -> [Finding] {
        let skipped = endpoint.evidence.skippedAddresses
        guard !skipped.isEmpty else { return [] }
        var gap = Gap(.addressSkipped, endpoint: endpoint.name)
        gap.addresses = skipped
        let finding = Finding(
            .addressSkipped, endpoint: endpoint.name, addresses: skipped, cause: "no route",
            "This machine has no route to \(listed(skipped)), so what is served there was not judged.",
            fix: "Run pinwatch also from a machine that has both IPv4 and IPv6.")
        return [finding.reporting(gap)]
    }
}

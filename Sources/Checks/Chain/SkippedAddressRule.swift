import Model
import Support
import Verdicts

/// This machine has no route for an address family.
enum SkippedAddressRule: EndpointRule {
    static func findings(for endpoint: JudgedEndpoint) -> [Finding] {
        let skipped = endpoint.evidence.skippedAddresses
        guard !skipped.isEmpty else { return [] }
        var gap = Gap(.addressSkipped, endpoint: endpoint.name)
        gap.addresses = skipped
        let finding = Finding(
            .addressSkipped, endpoint: endpoint.name, addresses: skipped, cause: "no route",
            .chain(.noRoute))
        return [finding.reporting(gap)]
    }
}

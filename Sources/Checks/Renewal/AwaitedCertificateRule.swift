import Model
import Verdicts

/// The hook has waited, and some address still does not serve the renewed certificate.
enum AwaitedCertificateRule: EndpointRule {
    static func findings(for endpoint: JudgedEndpoint) -> [Finding] {
        guard let leaf = endpoint.evidence.awaitedLeaf, case let behind = endpoint.evidence.addresses(notServing: leaf),
            !behind.isEmpty
        else { return [] }
        return [
            DeploymentFindings.notDeployed(
                endpoint.name, addresses: behind.compactMap(\.self), leaf, .waitRanOut)
        ]
    }
}

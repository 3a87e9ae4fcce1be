import Model
import Verdicts

/// The hook has waited, and some address still does not serve the renewed certificate.
enum AwaitedCertificateRule: EndpointRule {
    static let questions: Questions = .reach

    static func findings(for endpoint: JudgedEndpoint) -> [Finding] {
        guard let leaf = endpoint.evidence.awaitedLeaf, case let behind = endpoint.evidence.addresses(notServing: leaf),
            !behind.isEmpty
        else { return [] }
        return [
            DeploymentFindings.notDeployed(
                endpoint.name, addresses: behind.compactMap(\.self), leaf, detail: "The wait for it ran out.",
                fix: "Check that the server reads the installed files, and that every node was reloaded.")
        ]
    }
}

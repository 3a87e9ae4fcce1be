import Model
import Verdicts

/// A pinned endpoint that nobody looks after.
enum NoOwnerRule: EndpointRule {
    static func findings(for endpoint: JudgedEndpoint) -> [Finding] {
        guard endpoint.settings.isWatched, endpoint.settings.owner == nil, !endpoint.pinningCohorts.isEmpty else {
            return []
        }
        return [
            Finding(
                .noOwner, endpoint: endpoint.name, cause: "", .pins(.noOwner))
        ]
    }
}

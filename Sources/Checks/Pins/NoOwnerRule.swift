import Model
import Verdicts

/// A pinned endpoint that nobody looks after.
enum NoOwnerRule: EndpointRule {
    static let questions: Questions = .audit

    static func findings(for endpoint: JudgedEndpoint) -> [Finding] {
        guard endpoint.settings.isWatched, endpoint.settings.owner == nil, !endpoint.pinningCohorts.isEmpty else {
            return []
        }
        return [
            Finding(
                .noOwner, endpoint: endpoint.name, cause: "", "Nobody is named as the owner of a pinned host.",
                fix: "Give its endpoint an `owner` and a `why`.")
        ]
    }
}

import Model
import Verdicts

/// The client's settings contradict each other. Which key it brings once they are mended is not known.
enum RenewalFailureRule: EndpointRule {
    static func findings(for endpoint: JudgedEndpoint) -> [Finding] {
        RenewalPlan.lineages(of: endpoint).compactMap(\.failure).map { failure in
            Finding(
                failure.code, endpoint: endpoint.name, place: failure.place, subject: failure.message,
                .worded(Words(failure.message, fix: failure.fix))
            )
            .reporting(Gap(.nextKeyUnknown, endpoint: endpoint.name))
        }
    }
}

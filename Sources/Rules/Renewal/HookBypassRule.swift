import Model
import Verdicts

/// There is a hook's folder, and a renewal has a way to the server that goes round it.
enum HookBypassRule: EndpointRule {
    static let questions: Questions = .renewal

    static func findings(for endpoint: JudgedEndpoint) -> [Finding] {
        guard endpoint.files.installed != nil else { return [] }
        return RenewalPlan.lineages(of: endpoint).flatMap(\.bypasses).map {
            Finding($0.code, endpoint: endpoint.name, place: $0.place, subject: $0.message, $0.message, fix: $0.fix)
        }
    }
}

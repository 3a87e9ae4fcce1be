import Model
import Verdicts

/// A backup key, or the planned one, is too short or can be guessed.
enum WeakSpareKeyRule: EndpointRule {
    static func findings(for endpoint: JudgedEndpoint) -> [Finding] {
        endpoint.settings.spareKeys.map(\.key).filter(\.isBreakable).map {
            WeakKeyRule.finding(for: $0, at: endpoint.name)
        }
    }
}

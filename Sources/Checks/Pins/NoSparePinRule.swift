import Model
import Verdicts

/// A release whose pins all lie on the path in use has no way out if that path is lost.
enum NoSparePinRule: EndpointRule {
    static func findings(for endpoint: JudgedEndpoint) -> [Finding] {
        endpoint.pinningReleases.filter { $0.release.canStillChange && !$0.release.isFromPinFlag }.compactMap {
            cohort in
            let pins = endpoint.pins(of: cohort)
            let keys = Set(pins.map(\.pin))
            guard keys.count > 1, endpoint.chains.contains(where: { keys.isSubset(of: $0.path.lazy.map(\.pin)) }) else {
                return nil
            }
            return Finding(
                .noBackupPin, endpoint: endpoint.name, release: cohort.info, place: pins[0].place,
                .pins(.allOnPath(command: endpoint.recommendation)))
        }
    }
}

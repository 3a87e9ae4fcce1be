import Model
import Support
import Verdicts

/// A build that has not shipped must take the key that is planned.
enum RefusedNextKeyRule: EndpointRule {
    static func findings(for endpoint: JudgedEndpoint) -> [Finding] {
        guard let next = endpoint.settings.nextKey, let base = endpoint.rootedChains.first?.chain,
            base.leaf.pin != next.key.pin
        else { return [] }
        let verdicts = endpoint.verdicts(on: HypotheticalChain(base, leaf: .key(next.key)))
        return verdicts.filter { $0.refusesKey && $0.release.status == .upcoming }.map { verdict in
            Finding(
                .lockout, endpoint: endpoint.name, release: verdict.release, place: verdict.result.place,
                subject: Finding.plannedKeySubject, cause: Finding.plannedKeySubject,
                .refusal(.ofPlannedKey(next)))
        }
    }
}

import Model
import Verdicts

/// A build that has not shipped must take the key that is planned.
enum RefusedNextKeyRule: EndpointRule {
    static let questions: Questions = .pinsInUse

    static func findings(for endpoint: JudgedEndpoint) -> [Finding] {
        guard let next = endpoint.settings.nextKey, let base = endpoint.rootedChains.first?.chain,
            base.leaf.pin != next.key.pin
        else { return [] }
        let verdicts = endpoint.verdicts(on: HypotheticalChain(base, leaf: .key(next.key)))
        return verdicts.filter { $0.refusesKey && $0.release.status == .upcoming }.map { verdict in
            Finding(
                .lockout, endpoint: endpoint.name, release: verdict.release, place: verdict.result.place,
                subject: Finding.plannedKeySubject, cause: Finding.plannedKeySubject,
                lockoutHeadline([verdict.release], hosts: [endpoint.name.label], isLive: false),
                detail: "It refuses the planned key in \(next.path).",
                fix: "Add \(next.key.pin) before this build ships.")
        }
    }
}

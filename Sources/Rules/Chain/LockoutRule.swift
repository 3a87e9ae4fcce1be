import Model
import Verdicts

/// A cohort is refused by its pins, or by the anchors that stand in for them.
enum LockoutRule: EndpointRule {
    static let questions: Questions = .access
    static let acceptedLossFix: String = "Nothing: the config accepts the loss of these users."

    static func findings(for endpoint: JudgedEndpoint) -> [Finding] {
        guard endpoint.chains.contains(where: { $0.verdicts.contains(where: \.isLockout) }) else { return [] }
        let accepted = endpoint.acceptedLosses
        return endpoint.chains.flatMap { served in
            let issuer = served.chain.issuer ?? served.leaf
            let recovery = RecoveryAdvice(from: served, at: endpoint)
            return served.verdicts.filter(\.isLockout).map { verdict in
                let isAccepted = accepted.contains(verdict.cohort)
                let isLive = served.isLive && verdict.release.status != .upcoming
                return Finding(
                    isAccepted ? .lockoutAccepted : .lockout, endpoint: endpoint.name, addresses: served.addresses,
                    release: verdict.release, place: verdict.result.place, subject: "\(served.leaf.pin) \(issuer.pin)",
                    cause: issuer.pin.base64,
                    lockoutHeadline([verdict.release], hosts: [endpoint.name.label], isLive: isLive),
                    detail: verdict.result.detail,
                    fix: isAccepted ? acceptedLossFix : recovery.text(for: verdict.cohort))
            }
        }
    }
}

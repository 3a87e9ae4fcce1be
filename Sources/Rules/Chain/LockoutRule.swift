import Model
import Support
import Verdicts

/// A cohort is refused by its pins, by the anchors that stand in for them, or by a root or a limit of its devices.
enum LockoutRule: EndpointRule {
    static let questions: Questions = .access
    static let acceptedLossFix: String = "Nothing: the config accepts the loss of these users."
    fileprivate static let deviceMark: String = "device "

    static func findings(for endpoint: JudgedEndpoint) -> [Finding] {
        guard endpoint.chains.contains(where: { $0.verdicts.hasResult { $0.outcome == .refused } }) else { return [] }
        let accepted = endpoint.acceptedLosses
        let apps = endpoint.concernedApps
        return endpoint.chains.flatMap { served -> [Finding] in
            func finding(_ verdict: Verdict, subject: String, cause: String, fix: @autoclosure () -> String) -> Finding
            {
                let isAccepted = accepted.contains(verdict.cohort)
                let isLive = served.isLive && verdict.release.status != .upcoming
                return Finding(
                    isAccepted ? .lockoutAccepted : .lockout, endpoint: endpoint.name, addresses: served.addresses,
                    release: verdict.release, place: verdict.result.place, subject: subject, cause: cause,
                    lockoutHeadline([verdict.release], hosts: [endpoint.name.label], isLive: isLive),
                    detail: verdict.result.detail, fix: isAccepted ? acceptedLossFix : fix())
            }
            let lockouts = served.verdicts.filter(\.isLockout)
            guard !lockouts.isEmpty else { return [] }
            let issuer = served.chain.issuer ?? served.leaf
            let recovery = RecoveryAdvice(from: served, at: endpoint)
            let byPins = lockouts.filter { $0.result.stage == .pins }.map { verdict in
                var own = finding(
                    verdict, subject: "\(served.leaf.pin) \(issuer.pin)", cause: issuer.pin.base64,
                    fix: recovery.text(for: verdict.cohort))
                own.command = own.state == .outage ? recovery.command(for: verdict.cohort) : nil
                return own
            }
            let byDevices = lockouts.filter { $0.result.stage == .device && apps.contains($0.release.app) }
            return byPins
                + byDevices.grouped(by: \.result.detail).flatMap { same in
                    let result = same[0].result
                    let fix = DeviceAdvice.text(for: same.map { ($0.cohort, $0.result) }, on: served, at: endpoint)
                    let subject = deviceMark + (result.lacksRoot ? "root" : result.reason?.rawValue ?? "")
                    return same.map { finding($0, subject: subject, cause: result.detail, fix: fix) }
                }
        }
    }

}

extension Finding {
    /// A lockout that lies in the devices, so that no pinned key would mend it.
    package var isLockoutByDevices: Bool { code == .lockout && subject.hasPrefix(LockoutRule.deviceMark) }
}

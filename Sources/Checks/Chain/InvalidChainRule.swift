import Model
import Support
import Verdicts

/// The chain fails ordinary validation, for everyone or for some cohorts.
enum InvalidChainRule: EndpointRule {
    static func findings(for endpoint: JudgedEndpoint) -> [Finding] {
        guard endpoint.chains.contains(where: { $0.fault != nil || $0.verdicts.hasResult { $0.outcome == .refused } })
        else { return [] }
        let apps = endpoint.concernedApps
        lazy var accepted = endpoint.acceptedLosses
        return endpoint.chains.flatMap { served -> [Finding] in
            func finding(_ fault: ClientResult, for cohort: Cohort?) -> Finding {
                let isAccepted = cohort.map { accepted.contains($0) } ?? false
                var finding = Finding(
                    isAccepted ? .lockoutAccepted : .invalidChain, endpoint: endpoint.name, addresses: served.addresses,
                    release: cohort?.info, subject: "\(fault.reason?.rawValue ?? "") \(served.leaf.pin)",
                    cause: fault.reason == .wrongHost ? served.leaf.fingerprint.base64 : fault.detail,
                    .refusal(.invalid(fault.reason, why: fault.detail)))
                finding.obstacle = [.expired, .notYetValid].contains(fault.reason) ? .dates : nil
                return finding.taking(isAccepted ? .lossAccepted : nil)
            }
            let verdicts = served.verdicts.filter { apps.contains($0.release.app) && $0.result.stage != .setUp }
            if let fault = served.fault, fault.outcome == .refused,
                verdicts.allSatisfy({ $0.outcome == .refused && $0.result.stage != .device }),
                verdicts.allSatisfy({
                    $0.result.stage == .chain || $0.cohort.release.policiesWithoutValidation(for: endpoint.host).isEmpty
                })
            {
                return [finding(fault, for: nil)]
            }
            return verdicts.filter { $0.outcome == .refused && $0.result.stage == .chain }.map {
                finding($0.result, for: $0.cohort)
            }
        }
    }
}

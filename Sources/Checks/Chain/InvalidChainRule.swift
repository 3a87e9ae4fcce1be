import Model
import Verdicts

/// The chain fails ordinary validation, for everyone or for some cohorts.
enum InvalidChainRule: EndpointRule {
    static let questions: Questions = .validity

    static func findings(for endpoint: JudgedEndpoint) -> [Finding] {
        guard endpoint.chains.contains(where: { $0.fault != nil || $0.verdicts.hasResult { $0.outcome == .refused } })
        else { return [] }
        let apps = endpoint.concernedApps
        let accepted = endpoint.acceptedLosses
        return endpoint.chains.flatMap { served -> [Finding] in
            func finding(_ fault: ClientResult, for cohort: Cohort?) -> Finding {
                let isAccepted = cohort.map(accepted.contains) ?? false
                return Finding(
                    isAccepted ? .lockoutAccepted : .invalidChain, endpoint: endpoint.name, addresses: served.addresses,
                    release: cohort?.info, subject: "\(fault.reason?.rawValue ?? "") \(served.leaf.pin)",
                    cause: fault.detail,
                    "The chain for \(endpoint.name.label) is refused before any pin is looked at.",
                    detail: fault.detail,
                    fix: isAccepted ? LockoutRule.acceptedLossFix : fix(for: fault.reason))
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

    private static func fix(for reason: Reason?) -> String {
        switch reason {
        case .expired: "Renew the certificate with the same key, and serve the CA's current chain."
        case .notYetValid: "Serve the previous certificate until then, and check this machine's clock."
        case .wrongHost: "Serve a certificate that names this host."
        case .unsupportedKey: "Use an RSA 2048 or P-256 key that the releases pin."
        default: "Serve the full chain from a CA that these clients trust. For a private CA, pass --ca-file."
        }
    }
}

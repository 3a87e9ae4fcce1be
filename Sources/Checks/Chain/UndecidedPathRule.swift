import Model
import Support
import Verdicts

/// A verdict is open because the path is. One that a file leaves open is that file's finding.
enum UndecidedPathRule: EndpointRule {
    static func findings(for endpoint: JudgedEndpoint) -> [Finding] {
        endpoint.chains.flatMap { served -> [Finding] in
            func finding(_ result: ClientResult, for release: ReleaseInfo?) -> Finding {
                let isAccepted = endpoint.verdictGaps.contains { $0.release == release && $0.kind == .minor }
                return Finding(
                    .pathDependent, severity: isAccepted ? .info : nil, endpoint: endpoint.name,
                    addresses: served.addresses,
                    release: release, place: result.place, subject: "undecided", cause: result.detail,
                    .refusal(.dependsOnPath(why: result.detail, isRootUnknown: result.reason == .rootUnknown)))
            }
            let open = served.verdicts.having { $0.reason == .pathDependent || $0.reason == .rootUnknown }
            if open.isEmpty, let fault = served.fault, fault.reason == .pathDependent {
                return [finding(fault, for: nil)]
            }
            return open.map { finding($0.result, for: $0.release) }
        }
    }
}

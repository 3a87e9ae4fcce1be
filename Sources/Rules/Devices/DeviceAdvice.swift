import Model
import Support
import Verdicts

/// The way out of a refusal that lies in a device, and not in its pins.
enum DeviceAdvice {
    /// One text for all of `refused`, which are refused for one reason.
    static func text(
        for refused: [(cohort: Cohort, result: ClientResult)], on served: ServedChain, at endpoint: JudgedEndpoint
    ) -> String {
        let result = refused[0].result
        if result.lacksRoot {
            return crossCertificate(for: refused.map(\.cohort), on: served, at: endpoint)
                ?? "Serve a chain to a root that these devices trust; `pinwatch devices --chain FILE` tries one. Or ship the root in the app."
        }
        return switch (result.stage, result.reason) {
        case (.pins, _):
            "These devices take another path through the chain. Pin a key that lies on every path; `pinwatch pin \(endpoint.name.label)` marks them."
        case (_, .unsupportedKey):
            "Serve a certificate for a type of key that they negotiate, in place of this one or beside it."
        case (_, .unsupportedProtocol): "Have the server speak TLS 1.2 and 1.3, with ECDHE on X25519 or P-256."
        default: "Get a new certificate that these devices take, and try it first with `pinwatch gate`."
        }
    }

    /// A cross-certificate is named only if judging the chain with it shows that it helps.
    private static func crossCertificate(for cohorts: [Cohort], on served: ServedChain, at endpoint: JudgedEndpoint)
        -> String?
    {
        for cross in CrossCertificate.all where cross.lastDay.end > endpoint.time {
            guard let chain = cross.appended(to: served.chain) else { continue }
            let left = endpoint.allVerdicts(on: chain, inPlaceOf: served).filter {
                cohorts.contains($0.cohort) && ($0.outcome != .connects || $0.result.dissent != nil)
            }
            guard left.count < cohorts.count else { continue }
            return cross.advice(stillFailing: left.compactMap(\.cohort.device))
        }
        return nil
    }
}

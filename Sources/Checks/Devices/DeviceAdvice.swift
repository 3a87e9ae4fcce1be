import Model
import Support
import Verdicts

extension DeviceAdvice {
    /// One for all of `refused`, which are refused for one reason.
    init(for refused: [(cohort: Cohort, result: ClientResult)], on served: ServedChain, at endpoint: JudgedEndpoint) {
        let result = refused[0].result
        self =
            switch (result.stage, result.reason) {
            case _ where result.lacksRoot:
                DeviceAdvice.crossCertificate(for: refused.map(\.cohort), on: served, at: endpoint) ?? .trustedRoot
            case (.pins, _): .keyOnEveryPath
            case (_, .unsupportedKey): .keyType
            case (_, .unsupportedProtocol): .serverSettings(result.serverSettings)
            case (_, .badStaple): .staple
            case (_, .revoked): .replacement(RevocationFix(for: served, at: endpoint))
            default: .newCertificate
            }
    }

    /// A cross-certificate is named only if judging the chain with it shows that it helps.
    private static func crossCertificate(for cohorts: [Cohort], on served: ServedChain, at endpoint: JudgedEndpoint)
        -> DeviceAdvice?
    {
        for cross in CrossCertificate.all where cross.lastDay.end > endpoint.time {
            guard let chain = cross.appended(to: served.chain) else { continue }
            let left = endpoint.allVerdicts(on: chain, inPlaceOf: served).filter {
                cohorts.contains($0.cohort) && ($0.outcome != .connects || $0.result.dissent != nil)
            }
            guard left.count < cohorts.count else { continue }
            return .crossCertificate(cross, stillFailing: left.compactMap(\.cohort.device))
        }
        return nil
    }
}

import Model
import Support
import Verdicts

/// Unknown verdicts that no warning about a release's files accounts for. Either the build decides whether pins that
/// do not match are enforced, or users whose pins are not known are within `tolerate` only by themselves.
enum UnexplainedUnknownRule: EndpointRule {
    static func findings(for endpoint: JudgedEndpoint) -> [Finding] {
        guard endpoint.mayHaveOpenVerdicts else { return [] }
        let open = endpoint.chains.flatMap {
            $0.verdicts.filter { $0.isOpen && ![.pathDependent, .untrusted, .rootUnknown].contains($0.result.reason) }
        }
        guard !open.isEmpty else { return [] }
        let toleratedAlone = UnknownPinsRule.acceptedCohorts(in: endpoint.catalog)
        let gaps = endpoint.verdictGaps.filter { $0.kind == .unknownVerdict }
        return open.compactMap { verdict in
            let isUndecided = verdict.cohort.release.policies(for: endpoint.host).contains {
                $0.enforcement == .undecided
            }
            guard isUndecided || toleratedAlone.contains(Cohort(verdict.cohort.release)),
                let gap = gaps.first(where: { $0.release == verdict.release })
            else { return nil }
            return Finding(
                .pinsUnreadable, endpoint: endpoint.name, release: verdict.release,
                subject: isUndecided ? "enforcement" : "over tolerate",
                .refusal(isUndecided ? .mayBeEnforced : .overTolerate)
            ).reporting(gap)
        }
    }
}

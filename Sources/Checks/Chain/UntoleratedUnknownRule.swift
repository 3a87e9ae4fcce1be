import Model
import Support
import Verdicts

/// Users whose pins are not known are within `tolerate` by themselves, and not together with the others that this
/// endpoint loses. The finding on their file is then only `info`, so the gap is reported here.
enum UntoleratedUnknownRule: EndpointRule {
    static func findings(for endpoint: JudgedEndpoint) -> [Finding] {
        guard endpoint.mayHaveOpenVerdicts else { return [] }
        let open = endpoint.chains.flatMap {
            $0.verdicts.filter { $0.isOpen && ![.pathDependent, .untrusted, .rootUnknown].contains($0.result.reason) }
        }
        guard !open.isEmpty else { return [] }
        let toleratedAlone = UnknownPinsRule.acceptedCohorts(in: endpoint.catalog)
        let gaps = endpoint.verdictGaps.filter { $0.kind == .unknownVerdict }
        return open.filter { toleratedAlone.contains(Cohort($0.cohort.release)) }.compactMap { verdict in
            guard let gap = gaps.first(where: { $0.release == verdict.release }) else { return nil }
            return Finding(
                .pinsUnreadable, endpoint: endpoint.name, release: verdict.release, subject: "over tolerate",
                .refusal(.overTolerate)
            ).reporting(gap)
        }
    }
}

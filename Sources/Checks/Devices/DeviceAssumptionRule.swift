import Model
import Support
import Verdicts

/// A verdict on a device rests on a rule that nobody has confirmed, or an assumed device could not be judged.
enum DeviceAssumptionRule: EndpointRule {
    static func findings(for endpoint: JudgedEndpoint) -> [Finding] {
        endpoint.chains.flatMap { served -> [Finding] in
            let declared = served.verdicts.hasResult { $0.assumption != nil } ? Array(served.verdicts) : []
            let unchecked =
                served.chain.uncheckedRoots.isEmpty
                ? [] : endpoint.assumedVerdicts(on: served).filter { $0.result.reason == .rootUnknown }
            let notes =
                declared.compactMap { verdict in verdict.result.assumption.map { (verdict.release, $0) } }
                + unchecked.map { ($0.release, $0.result.detail) }
            return notes.map { release, note in
                Finding(
                    .deviceAssumed, endpoint: endpoint.name, release: release, subject: note, .refusal(.assumed(note))
                )
                .reporting(Gap(.deviceAssumed, endpoint: endpoint.name, release: release))
            }
        }
    }
}

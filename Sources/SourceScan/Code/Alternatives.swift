import Model
import PinReading
import Support
import Verdicts

/// Pins for one host that stand in different branches are alternatives. Pooling them would hide a lockout, and
/// demanding both would raise a false one, so that host's pins are undecided.
package enum Alternatives {
    package static func settle(_ sources: [PinSource], in code: Code) -> [PinSource] {
        let byHost = sources.flatMap(\.policies).filter { !$0.pins.isEmpty }.grouped(by: \.pattern)
        let undecided = byHost.filter { policies in
            let lines = policies.flatMap { policy in
                ([policy.place] + policy.pins.map(\.place)).filter { $0.file == code.file }.compactMap(\.line)
            }
            let arms = Set(lines.flatMap { code.branches[$0] ?? [] })
            let differ = Set(policies.map { Set($0.pins.map(\.pin)) }).count > 1
            return (Set(arms.map(\.line)).count < arms.count && (differ || policies.count == 1))
                || (differ && Set(policies.map(\.condition)).count > 1)
        }
        return leaving(Set(undecided.map { $0[0].pattern }), undecidedIn: sources, "that depends on a branch")
    }

    package static func leaving(_ patterns: Set<HostPattern>, undecidedIn sources: [PinSource], _ reason: String)
        -> [PinSource]
    {
        sources.map { source in
            guard source.policies.contains(where: { patterns.contains($0.pattern) }) else { return source }
            var draft = source.draft
            for (index, policy) in source.policies.enumerated() where patterns.contains(policy.pattern) {
                draft.policies[index].pins = []
                draft.policies[index].hasUndecidedPins = true
                draft.undecided(
                    at: policy.place, host: policy.pattern.written,
                    "which pins \(policy.pattern.written) gets: \(reason)")
            }
            return draft.finish()
        }
    }
}

extension PinSource {
    /// With the conditions under which its code runs.
    package func under(_ conditions: [String]) -> PinSource {
        var changed = draft
        for index in changed.policies.indices where !conditions.isEmpty {
            changed.policies[index].condition = conditions.joined(separator: " and ")
        }
        return changed.finish()
    }
}

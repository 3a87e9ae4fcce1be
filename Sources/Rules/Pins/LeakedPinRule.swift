import Model
import Verdicts

/// A release pins a key in `compromised_keys`.
enum LeakedPinRule: FleetRule {
    static let questions: Questions = .appFiles

    static func findings(in run: Run) -> [Finding] {
        guard !run.fleet.settings.compromisedKeys.isEmpty else { return [] }
        return run.fleet.releases.flatMap { release in
            run.problems(of: release) { problems(in: $0, fleet: run.fleet) }.map { problem in
                var finding = Finding(problem, release: release.info)
                if release.info.status == .retired { finding.severity = .info }
                return finding
            }
        }
    }

    private static func problems(in source: PinSource, fleet: Fleet) -> [SourceProblem] {
        source.policies.flatMap { policy in
            policy.pins.filter { fleet.hasLeaked($0.pin) }.map { pin in
                SourceProblem(
                    .compromisedKey, at: pin.place, host: policy.pattern.written,
                    "The pinned key \(pin.pin) is listed as leaked.",
                    fix: "Ship a release without this pin.")
            }
        }
    }
}

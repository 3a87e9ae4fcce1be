import FoundationEssentials
import Model
import Support
import Verdicts

/// Pins that will soon stop being enforced, or have.
enum PinSetExpiryRule: FleetRule {
    static let questions: Questions = .appFiles
    /// Long enough to ship a release and have most users take it.
    private static let notice: Double = 60 * .day

    static func findings(in run: Run) -> [Finding] {
        run.fleet.releases.flatMap { release in
            run.problems(of: release) { problems(in: $0, at: run.time) }.map { Finding(advice: $0, for: release) }
        }
    }

    private static func problems(in source: PinSource, at time: Date) -> [SourceProblem] {
        source.policies.compactMap { policy in
            guard policy.hasPinList, let day = policy.expires, day.start < time + notice else { return nil }
            let hasLapsed = time >= source.client.lapse(of: day)
            return SourceProblem(
                hasLapsed ? .pinSetExpired : .pinSetExpiring, at: policy.place, host: policy.pattern.written,
                hasLapsed
                    ? "The pin set expired on \(day), and its pins are no longer enforced."
                    : "The pin set expires on \(day), and its pins will no longer be enforced.",
                fix: "Ship a release with a later expiry date.")
        }
    }
}

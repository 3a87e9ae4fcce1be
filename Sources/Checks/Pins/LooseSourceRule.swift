import Model
import Support
import Verdicts

/// What a reader found amiss in files that are no release's.
enum LooseSourceRule: FleetRule {
    static let questions: Questions = .inputs

    static func findings(in run: Run) -> [Finding] {
        run.evidence.looseSources.flatMap(\.problems).map { problem in
            let finding = Finding(problem, release: nil)
            return problem.code == .pinsUnreadable
                ? finding.reporting(Gap(.pinsUndecided(file: problem.place.file))) : finding
        }
    }
}

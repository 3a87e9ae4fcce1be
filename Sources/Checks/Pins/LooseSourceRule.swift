import Model
import Support
import Verdicts

/// What a reader found amiss in files that are no release's.
enum LooseSourceRule: AppRule {
    static func findings(in apps: AppFiles) -> [Finding] {
        apps.looseSources.flatMap(\.problems).map { problem in
            let finding = Finding(problem, release: nil)
            return problem.code == .pinsUnreadable
                ? finding.reporting(Gap(.pinsUndecided(file: problem.place.file))) : finding
        }
    }
}

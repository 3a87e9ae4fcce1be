import Model
import Verdicts

/// What a reader found amiss in an app's files: a malformed pin, a pattern that matches nothing, a bypass.
enum SourceProblemRule: FleetRule {
    static let questions: Questions = .appFiles

    static func findings(in run: Run) -> [Finding] {
        run.fleet.releases.flatMap { release in
            run.problems(of: release) { $0.problems.filter { !UnknownPinsRule.codes.contains($0.code) } }.map {
                Finding(advice: $0, for: release)
            }
        }
    }
}

extension Finding {
    /// Only `info` for a release that can no longer be changed.
    init(advice problem: SourceProblem, for release: Release) {
        self.init(problem, release: release.info)
        if !release.canStillChange { severity = .info }
    }
}

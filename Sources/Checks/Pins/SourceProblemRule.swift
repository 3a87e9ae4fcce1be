import Model
import Verdicts

/// What a reader found amiss in an app's files: a malformed pin, a pattern that matches nothing, a bypass.
enum SourceProblemRule: AppRule {
    static func findings(in apps: AppFiles) -> [Finding] {
        apps.catalog.releases.flatMap { release in
            apps.findings(in: release) { $0.problems.map { Finding($0, release: nil) } }
                .filter { !UnknownPinsRule.codes.contains($0.code) }.map { $0.noteOnly(if: !release.canStillChange) }
        }
    }
}

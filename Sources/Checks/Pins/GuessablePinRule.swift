import Model
import Verdicts

/// A pinned or bundled key can be broken, so anybody can pass the pin.
enum GuessablePinRule: FleetRule {
    static let questions: Questions = .audit

    static func findings(in run: Run) -> [Finding] {
        run.fleet.releases.flatMap { release in
            let pinned = release.sources.flatMap(\.policies).flatMap(\.pins).filter { TinyKeys.contains($0.pin) }.map {
                ($0.pin, $0.place)
            }
            let bundled = release.sources.flatMap(\.statedAnchors).flatMap { anchors in
                anchors.bundled.keys.filter(\.key.isBreakable).map { ($0.pin, anchors.place) }
            }
            return (pinned + bundled).map { pin, place in
                let problem = SourceProblem(
                    .weakKey, at: place, "The key \(pin) can be broken, so anybody can pass this pin.",
                    fix: "Ship a release without it, and make a sound key.")
                return Finding(problem, release: release.info)
            }
        }
    }
}

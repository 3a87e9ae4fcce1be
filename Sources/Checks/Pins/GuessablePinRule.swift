import Model
import Verdicts

/// A pinned or bundled key can be broken, so anybody can pass the pin.
enum GuessablePinRule: AppRule {
    static func findings(in apps: AppFiles) -> [Finding] {
        apps.catalog.releases.flatMap { release in
            let pinned = release.sources.flatMap(\.policies).flatMap(\.pins).filter { TinyKeys.contains($0.pin) }.map {
                ($0.pin, $0.place)
            }
            let bundled = release.sources.flatMap(\.statedAnchors).flatMap { anchors in
                anchors.bundled.keys.filter(\.key.isBreakable).map { ($0.pin, anchors.place) }
            }
            return (pinned + bundled).map { pin, place in
                Finding(.weakKey, at: place, host: nil, key: pin.base64, .breakable(pin)).about(release)
            }
        }
    }
}

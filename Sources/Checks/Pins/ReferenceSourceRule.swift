import Model
import Support
import Verdicts

/// A package lacks pins that its source has. Pins from code may show in a package only as loose strings; those from
/// a file must be under their host.
enum ReferenceSourceRule: AppRule {
    static func findings(in apps: AppFiles) -> [Finding] {
        guard let reference = apps.reference else { return [] }
        let unread = reference.flatMap(\.problems).filter { $0.code == .pinsUnreadable }.map {
            Finding($0, release: nil).reporting(Gap(.pinsUndecided(file: $0.place.file)))
        }
        return unread
            + apps.catalog.releases.flatMap { release in reference.flatMap { missingPins(in: release, from: $0) } }
    }

    private static func missingPins(in release: Release, from source: PinSource) -> [Finding] {
        let loose = Set(release.sources.flatMap(\.loosePins))
        return PinDifference.between([source], release.sources).compactMap { difference in
            let lost = difference.dropped.filter { source.client != .okHttp || !loose.contains($0) }
            guard !lost.isEmpty else { return nil }
            return Finding(
                .pinsMissing, at: difference.place, host: difference.host, key: source.client.name,
                .lacksPinsOfSource(lost)
            ).about(release)
        }
    }
}

import Model
import Support
import Verdicts

/// A declared device is older or newer than the table of roots, or its store was inferred.
enum DeviceTableRule: AppRule {
    static func findings(in apps: AppFiles) -> [Finding] {
        apps.catalog.cohorts.compactMap { cohort in
            guard let device = cohort.device, !cohort.release.roots.isReleasesOwn else { return nil }
            let nearest = device.nearestKnown
            guard nearest.level != device.level || cohort.states.contains(where: \.store.isInferred) else { return nil }
            return Finding(
                .deviceAssumed, release: cohort.info, subject: "table \(nearest.name)",
                .refusal(.nearestRoots(of: device))
            )
            .reporting(Gap(.deviceAssumed, release: cohort.info))
        }
    }
}

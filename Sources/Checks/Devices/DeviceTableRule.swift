import Model
import Support
import Verdicts

/// A declared device is older or newer than the table of roots, or its store was inferred.
enum DeviceTableRule: FleetRule {
    static let questions: Questions = .inputs

    static func findings(in run: Run) -> [Finding] {
        run.fleet.cohorts.compactMap { cohort in
            guard let device = cohort.device, !cohort.release.roots.isReleasesOwn else { return nil }
            let nearest = device.nearestKnown
            guard nearest.level != device.level || cohort.states.contains(where: \.store.isInferred) else { return nil }
            let note =
                nearest.level == device.level
                ? "The roots of \(device.title) are inferred from those of the versions around it."
                : "Versions \(device.level < nearest.level ? "before" : "after") \(nearest.title) are not in the table of \(DeviceStore.tableDate), and are judged with its roots."
            return Finding(
                .deviceAssumed, release: cohort.info, subject: "table \(nearest.name)", note,
                fix: DeviceAssumptionRule.fix
            )
            .reporting(Gap(.deviceAssumed, release: cohort.info))
        }
    }
}

import FoundationEssentials
import Model
import Support
import Verdicts

/// An audit says how each table of users was read, and any run that has the list of releases warns of old figures.
enum AdoptionRule: AppRule {
    private static let longestAge: Double = 30 * .day

    static func findings(in apps: AppFiles) -> [Finding] {
        apps.catalog.settings.adoptionFiles.compactMap { path, columns, day in
            let isStale = day.map { apps.time.timeIntervalSince($0.start) > longestAge } ?? false
            guard isStale || apps.isAudit else { return nil }
            return Finding(
                isStale ? .sharesStale : .sharesRead, place: Place(path), subject: path,
                .release(.shares(columns: columns, day: day)))
        }
    }
}

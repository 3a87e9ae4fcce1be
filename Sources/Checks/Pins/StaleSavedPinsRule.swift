import FoundationEssentials
import Model
import Support
import Verdicts

/// A saved config is old: shares have moved, and releases may be missing.
enum StaleSavedPinsRule: AppRule {
    private static let longestAge: Double = 30 * .day

    static func findings(in apps: AppFiles) -> [Finding] {
        apps.catalog.settings.savedConfigs.filter { apps.time.timeIntervalSince($0.saved) > longestAge }.map {
            path, saved in
            Finding(
                .pinsStale, place: Place(path), subject: path,
                .release(.savedLongAgo(saved.day)))
        }
    }
}

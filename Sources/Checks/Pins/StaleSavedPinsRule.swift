import FoundationEssentials
import Model
import Support
import Verdicts

/// A saved config is old: shares have moved, and releases may be missing.
enum StaleSavedPinsRule: FleetRule {
    static let questions: Questions = .releaseList
    private static let longestAge: Double = 30 * .day

    static func findings(in run: Run) -> [Finding] {
        run.fleet.settings.savedConfigs.filter { run.time.timeIntervalSince($0.saved) > longestAge }.map {
            path, saved in
            Finding(
                .pinsStale, place: Place(path), subject: path,
                "\(path) was saved on \(saved.day), and may lack newer releases and shares.",
                fix: "Save it again with `pinwatch inspect --save`.")
        }
    }
}

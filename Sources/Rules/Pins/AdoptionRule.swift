import FoundationEssentials
import Model
import Support
import Verdicts

/// An audit says how each table of users was read, and any run that has the list of releases warns of old figures.
enum AdoptionRule: FleetRule {
    static let questions: Questions = .releaseList
    private static let longestAge: Double = 30 * .day

    static func findings(in run: Run) -> [Finding] {
        run.fleet.settings.adoptionFiles.compactMap { path, columns, day in
            let read =
                "The shares in \(path) were read from \(listed(columns.map(\.quoted)))\(day.map { ", for \($0)" } ?? "")."
            if let day, run.time.timeIntervalSince(day.start) > longestAge {
                return Finding(
                    .sharesStale, place: Place(path), subject: path, "The shares in \(path) are over 30 days old.",
                    detail: read, fix: "Export them again.")
            }
            guard run.purpose.questions.contains(.audit) else { return nil }
            return Finding(
                .sharesRead, place: Place(path), subject: path, read,
                fix: "Nothing. To read other columns, name them in the config.")
        }
    }
}

import Model
import Support
import Verdicts

/// A package is a debug build. That is critical where it is compared with its source on the way to the store.
enum DebuggablePackageRule: FleetRule {
    static let questions: Questions = .releaseList

    static func findings(in run: Run) -> [Finding] {
        run.fleet.settings.debuggablePackages.map { path, release in
            Finding(
                .pinningBypassed, severity: run.evidence.reference == nil ? nil : .critical, release: release,
                place: Place(path),
                subject: "debuggable", "\(path) is debuggable, so its debug-overrides apply.",
                fix: "Ship a release build.")
        }
    }
}

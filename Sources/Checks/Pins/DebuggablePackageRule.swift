import Model
import Support
import Verdicts

/// A package is a debug build. That is critical where it is compared with its source on the way to the store.
enum DebuggablePackageRule: AppRule {
    static func findings(in apps: AppFiles) -> [Finding] {
        apps.catalog.settings.debuggablePackages.map { path, release in
            Finding(
                .pinningBypassed, severity: apps.reference == nil ? nil : .critical, release: release,
                place: Place(path),
                subject: "debuggable", .release(.debuggable))
        }
    }
}

import Model
import Support

/// Users who all reach the same verdict: those of one release.
package struct Cohort: Hashable, Sendable {
    package let release: Release

    package init(_ release: Release) { self.release = release }

    package var info: ReleaseInfo { release.info }
    /// Percent of the app's users. Nil is unknown, never 0.
    package var share: Double? { release.info.share }

    package static func == (left: Cohort, right: Cohort) -> Bool { left.release === right.release }
    package func hash(into hasher: inout Hasher) { hasher.combine(ObjectIdentifier(release)) }
}

extension [Cohort] {
    /// `shop-ios 4.1 and 4.2 (20% of users)`.
    package var title: String { ReleaseInfo.title(of: map(\.info)) }

    /// Of these cohorts, which one endpoint refuses or cannot judge, those whose loss is accepted: retired, or
    /// together within their app's `tolerate`.
    package var accepted: Set<Cohort> {
        guard !isEmpty else { return [] }
        let roundingError = 1e-9
        var accepted = Set(filter { $0.info.status == .retired })
        for app in distinct.filter({ $0.info.status == .live }).grouped(by: \.info.app) {
            let shares = app.compactMap(\.share)
            if shares.count == app.count, shares.reduce(0, +) <= app[0].release.tolerate + roundingError {
                accepted.formUnion(app)
            }
        }
        return accepted
    }
}

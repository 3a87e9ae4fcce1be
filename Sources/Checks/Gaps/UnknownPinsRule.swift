import Model
import Support
import Verdicts

/// A release's files could not be read, have lost their pins, would crash the app, or leave something undecided.
enum UnknownPinsRule: AppRule {
    static let codes: Set<FindingCode> = [.pinsUnreadable, .configRejected]

    static func findings(in apps: AppFiles) -> [Finding] {
        let accepted = acceptedCohorts(in: apps.catalog)
        return apps.catalog.releases.flatMap { release in
            let problems =
                apps.findings(in: release) {
                    $0.problems.filter { codes.contains($0.code) }.map { Finding($0, release: nil) }
                }
                + (apps.hasHits(in: release) ? [] : release.missingPins.map { Finding($0, release: release.info) })
            return problems.map { problem in
                let cause: Gap.Cause =
                    release.origin == .remoteSet
                    ? .remoteSetUnknown
                    : release.hasUnknownPins ? .pinsLost : .pinsUndecided(file: problem.place?.file ?? "")
                var finding = problem
                if problem.code == .pinsMissing, !release.hasLostPins {
                    // The waiver is in the config that the release was saved from, if it is not in this one.
                    finding.severity = .info
                    return finding
                }
                var kind: Gap.Kind = hasNoVerdict(release, in: apps) ? .unknownVerdict : .openQuestion
                if accepted.contains(Cohort(release)) {
                    finding.severity = .info
                    kind = .minor
                }
                return finding.reporting(Gap(cause, kind: kind, release: release.info))
            }
        }
    }

    /// `renewal` judges no chain, so nothing else shows it a host for which every pin is left to the build.
    private static func hasNoVerdict(_ release: Release, in apps: AppFiles) -> Bool {
        if release.mayPinUnnamedHosts, apps.judgedHosts.contains(where: release.hasUnknownPins(for:)) { return true }
        return apps.judgesNoChain
            && apps.judgedHosts.flatMap(release.policies).contains { $0.hasUndecidedPins && $0.pins.isEmpty }
    }

    /// Of the cohorts whose pins are not wholly known, those that are retired or together within `tolerate`.
    static func acceptedCohorts(in catalog: ReleaseCatalog) -> Set<Cohort> {
        catalog.releases.map(Cohort.init).filter { cohort in
            cohort.release.mayPinUnnamedHosts
                || cohort.release.sources.contains { $0.problems.contains { codes.contains($0.code) } }
        }
        .accepted
    }
}

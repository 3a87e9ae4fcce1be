import Model
import Support
import Verdicts

/// A release's files could not be read, have lost their pins, would crash the app, or leave something undecided.
enum UnknownPinsRule: FleetRule {
    static let questions: Questions = .inputs
    static let codes: Set<FindingCode> = [.pinsUnreadable, .configRejected]

    static func findings(in run: Run) -> [Finding] {
        let accepted = acceptedCohorts(in: run.fleet)
        let hosts =
            run.purpose.restsOnVerdicts && run.fleet.releases.contains(where: \.mayPinUnnamedHosts)
            ? run.judgedHosts : []
        return run.fleet.releases.flatMap { release in
            let problems =
                run.problems(of: release) { $0.problems.filter { codes.contains($0.code) } }
                + (run.hasHits(in: release) ? [] : release.filesWithoutPins.map(missingPins))
            return problems.map { problem in
                let cause: Gap.Cause =
                    release.origin == .remoteSet
                    ? .remoteSetUnknown : release.hasUnknownPins ? .pinsLost : .pinsUndecided(file: problem.place.file)
                var finding = Finding(problem, release: release.info)
                if problem.code == .pinsMissing, !release.hasLostPins {
                    // The waiver is in the config that the release was saved from, if it is not in this one.
                    finding.severity = .info
                    return finding
                }
                var kind: Gap.Kind = hasNoVerdict(release, at: hosts, in: run) ? .unknownVerdict : .openQuestion
                if accepted.contains(Cohort(release)) {
                    finding.severity = .info
                    kind = .minor
                }
                return finding.reporting(Gap(cause, kind: kind, release: release.info))
            }
        }
    }

    /// `renewal` judges no chain, so nothing else shows it a host for which every pin is left to the build.
    private static func hasNoVerdict(_ release: Release, at hosts: [Host], in run: Run) -> Bool {
        if hosts.contains(where: release.hasUnknownPins(for:)) { return true }
        return run.purpose == .renewal
            && run.judgedHosts.flatMap(release.policies).contains { $0.hasUndecidedPins && $0.pins.isEmpty }
    }

    /// Of the cohorts whose pins are not wholly known, those that are retired or together within `tolerate`.
    static func acceptedCohorts(in fleet: Fleet) -> Set<Cohort> {
        fleet.releases.map(Cohort.init).filter { cohort in
            cohort.release.mayPinUnnamedHosts
                || cohort.release.sources.contains { $0.problems.contains { codes.contains($0.code) } }
        }
        .accepted
    }

    private static func missingPins(in file: String) -> SourceProblem {
        SourceProblem(
            .pinsMissing, at: Place(file), "\(file) declares no pin and no restricting anchor.",
            fix:
                "Point pinwatch at the file that holds the pins, or restore them if the build lost them. If the release is meant to pin nothing, waive this finding with its `app`."
        )
    }
}

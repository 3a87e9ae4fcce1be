import Model
import Support
import Verdicts

/// A package lacks pins that its source has. Pins from code may show in a package only as loose strings; those from
/// a file must be under their host.
enum ReferenceSourceRule: FleetRule {
    static let questions: Questions = [.audit, .succession]

    static func findings(in run: Run) -> [Finding] {
        guard let reference = run.evidence.reference else { return [] }
        let unread = reference.flatMap(\.problems).filter { $0.code == .pinsUnreadable }.map {
            Finding($0, release: nil).reporting(Gap(.pinsUndecided(file: $0.place.file)))
        }
        return unread
            + run.fleet.releases.flatMap { release in reference.flatMap { missingPins(in: release, from: $0) } }
    }

    private static func missingPins(in release: Release, from source: PinSource) -> [Finding] {
        let loose = Set(release.sources.flatMap(\.loosePins))
        return PinDifference.between([source], release.sources).compactMap { difference in
            let lost = difference.dropped.filter { source.client != .okHttp || !loose.contains($0) }
            guard !lost.isEmpty else { return nil }
            let problem = SourceProblem(
                .pinsMissing, at: difference.place, host: difference.host,
                "\(release.info.name) lacks \(listed(lost.map(\.base64))), which the source pins for \(difference.host).",
                fix: "Build the package from this source, and check that its manifest or Info.plist names the pins.")
            return Finding(problem, release: release.info)
        }
    }
}

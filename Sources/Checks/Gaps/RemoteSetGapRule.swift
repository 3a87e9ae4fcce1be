import Model
import Verdicts

/// An offline run does not fetch remote pin sets. One that could not be fetched is its cohort's own finding.
enum RemoteSetGapRule: FleetRule {
    static let questions: Questions = .inputs

    static func findings(in run: Run) -> [Finding] {
        run.fleet.settings.remoteSets.compactMap { set in
            switch set.state {
            case .notFetched:
                let kind: Gap.Kind = set.release.status == .retired ? .minor : .unknownVerdict
                return Finding(
                    .pinsUnreadable, severity: kind == .minor ? .info : nil, release: set.release, place: set.place,
                    subject: "remote",
                    "Devices that took the remote pin set at \(set.host) were not judged, since this command is offline.",
                    fix: "Give `gate` --fetch, or give the state file of a `check` that has fetched the set."
                )
                .reporting(Gap(.remoteSetUnknown, kind: kind, release: set.release))
            case .stored(let contents):
                return Finding(
                    .storedPinSet, release: set.release, place: set.place,
                    "The remote pin set at \(set.host) was taken from the state file, in version \(contents.version).",
                    fix: "If a later one has been published, run `pinwatch check` first."
                )
                .reporting(Gap(.remoteSetUnknown, kind: .minor, release: set.release))
            case .fetched, .unavailable, .refused:
                return nil
            }
        }
    }
}

import Model
import Verdicts

/// An offline run does not fetch remote pin sets. One that could not be fetched is its cohort's own finding.
enum RemoteSetGapRule: AppRule {
    static func findings(in apps: AppFiles) -> [Finding] {
        apps.catalog.settings.remoteSets.compactMap { set in
            switch set.state {
            case .notFetched:
                let kind: Gap.Kind = set.release.status == .retired ? .minor : .unknownVerdict
                return Finding(
                    .pinsUnreadable, severity: kind == .minor ? .info : nil, release: set.release, place: set.place,
                    subject: "remote",
                    .release(.remoteSet(at: set.host, .notFetched))
                )
                .reporting(Gap(.remoteSetUnknown, kind: kind, release: set.release))
            case .stored(let contents):
                return Finding(
                    .storedPinSet, release: set.release, place: set.place,
                    .release(.remoteSet(at: set.host, .stored(version: contents.version)))
                )
                .reporting(Gap(.remoteSetUnknown, kind: .minor, release: set.release))
            case .fetched, .unavailable, .refused:
                return nil
            }
        }
    }
}

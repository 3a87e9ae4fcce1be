import FoundationEssentials
import Model
import Support
import Verdicts

/// What is wrong with the remote pin sets that are published.
enum RemoteSetRule: FleetRule {
    static let questions: Questions = .releaseList
    private static let notice: Double = 14 * .day

    static func findings(in run: Run) -> [Finding] {
        run.fleet.settings.remoteSets.flatMap { findings(for: $0, in: run) }
    }

    private static func findings(for set: RemoteSetStatus, in run: Run) -> [Finding] {
        var findings: [Finding] = []
        func warn(_ code: FindingCode, _ what: String, fix: String) {
            findings.append(
                Finding(
                    code, release: set.release, place: set.place, "The remote pin set at \(set.host) \(what).", fix: fix
                ))
        }
        var pinsItsOwnHost = false
        switch set.state {
        case .notFetched, .stored:
            return []
        case .unavailable:
            break
        case .refused(let cause):
            warn(
                .pinsetRefused, "is refused by devices, which keep what they have: \(cause)",
                fix: "Sign it again with `pinwatch pinset sign`.")
        case .fetched(let contents, let highest):
            pinsItsOwnHost = contents.pinsItsOwnHost
            if highest > contents.version {
                warn(
                    .pinsetRollback,
                    "went back from version \(highest) to \(contents.version), which devices that have the newer one ignore",
                    fix: "Publish a version above \(highest).")
            }
            if contents.notAfter <= run.time {
                warn(
                    .pinsetRefused, "ran out at \(contents.notAfter.iso), so no device takes it any more",
                    fix: "Sign a new version.")
            } else if contents.notAfter < run.time + notice {
                warn(.pinSetExpiring, "runs out at \(contents.notAfter.iso)", fix: "Sign a new version.")
            }
            if contents.isKillSwitch {
                warn(
                    .killSwitch, "is the kill switch, so devices that took it do not pin",
                    fix: "Sign a set with pins once the emergency is over.")
            }
        }
        if run.fleet.releases.contains(where: { $0.info == set.release && $0.constrains(set.host) }) {
            warn(
                .pinnedLifeline, "is on a pinned domain, so a lockout cuts it off too",
                fix: "Serve it from a domain that is not pinned.")
        } else if pinsItsOwnHost {
            warn(
                .pinnedLifeline, "pins its own domain, so a lockout cuts it off too",
                fix: "Leave that domain out of the set.")
        }
        return findings
    }
}

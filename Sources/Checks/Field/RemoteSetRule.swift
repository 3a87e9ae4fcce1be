import FoundationEssentials
import Model
import Support
import Verdicts

/// What is wrong with the remote pin sets that are published.
enum RemoteSetRule: AppRule {
    private static let notice: Double = 14 * .day

    static func findings(in apps: AppFiles) -> [Finding] {
        apps.catalog.settings.remoteSets.flatMap { findings(for: $0, in: apps) }
    }

    private static func findings(for set: RemoteSetStatus, in apps: AppFiles) -> [Finding] {
        var findings: [Finding] = []
        func warn(_ code: FindingCode, _ state: ReleaseFact.RemoteSet) {
            findings.append(
                Finding(
                    code, release: set.release, place: set.place, .release(.remoteSet(at: set.host, state))))
        }
        var pinsItsOwnHost = false
        switch set.state {
        case .notFetched, .stored:
            return []
        case .unavailable:
            break
        case .refused(let cause):
            warn(
                .pinsetRefused, .refused(cause: cause))
        case .fetched(let contents, let highest):
            pinsItsOwnHost = contents.pinsItsOwnHost
            if highest > contents.version {
                warn(
                    .pinsetRollback,
                    .wentBack(from: highest, to: contents.version))
            }
            if contents.notAfter <= apps.time {
                warn(
                    .pinsetRefused, .ends(contents.notAfter, hasEnded: true))
            } else if contents.notAfter < apps.time + notice {
                warn(.pinSetExpiring, .ends(contents.notAfter, hasEnded: false))
            }
            if contents.isKillSwitch {
                warn(
                    .killSwitch, .killSwitch)
            }
        }
        if apps.catalog.releases.contains(where: { $0.info == set.release && $0.constrains(set.host) }) {
            warn(
                .pinnedLifeline, .onPinnedDomain)
        } else if pinsItsOwnHost {
            warn(
                .pinnedLifeline, .pinsOwnDomain)
        }
        return findings
    }
}

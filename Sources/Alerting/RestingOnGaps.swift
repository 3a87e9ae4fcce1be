import Model
import Support
import Verdicts

extension Finding {
    private static let nextKeyCodes: Set<FindingCode> = [.renewalWillRekey, .lifetimeCut]
    private static let installCodes: Set<FindingCode> = [.renewalBlocked, .notDeployed, .hookIneffective, .keyMismatch]
    private static let lineageCodes: Set<FindingCode> = nextKeyCodes.union(installCodes).union([
        .renewalWillFail, .renewalUnknown, .renewalOverdue, .expiring, .nameDropped,
    ])
    /// Those that rest on the pins of all releases, and name none.
    private static let pinCodes: Set<FindingCode> = [.backupNotPinned, .lifetimeCut, .renewalBlocked, .pinsStale]
    private static let remoteSetCodes: Set<FindingCode> = [
        .pinsetRefused, .pinsetRollback, .killSwitch, .pinSetExpiring, .pinnedLifeline,
    ]

    /// Only an ACME client's files show it.
    var isAboutRenewalFiles: Bool {
        Finding.lineageCodes.contains(code) && ![.expiring, .renewalOverdue, .keyMismatch, .nameDropped].contains(code)
    }

    /// Whether `gap` could hide this problem, so that its absence shows nothing.
    func rests(on gap: Gap, in fleet: Fleet) -> Bool {
        let isAboutEndpoint = port != nil
        switch gap.cause {
        case .noChain, .addressSkipped:
            // `ProbedAddresses` keeps open what was seen at an address that failed.
            return code != .unreachable
                && (gap.addresses.isEmpty || (code == .pinsUnreadable && isAboutEndpoint && gap.cause == .noChain))
        case .notProbedYet, .nothingScheduled:
            return true
        case .verdictUnknown:
            return gap.release.map(isAbout) ?? (code != .unreachable)
        case .unreadable(.roots, _):
            return isAboutEndpoint && code != .unreachable
        case .unreadable(.pins, _), .pinsLost:
            return restsOnUnknownPins(gap, in: fleet)
        case .pinsUndecided(let file):
            return place?.file == file && code != .pinsUnreadable && code != .configRejected
        case .remoteSetUnknown:
            return restsOnUnknownPins(gap, in: fleet)
                || (Finding.remoteSetCodes.contains(code) && isInConfig(of: fleet))
        case .unreadable(.spareKey, _):
            return code == .backupNotPinned || (code == .weakKey && addresses.isEmpty)
                || subject == Finding.plannedKeySubject
        case .unreadable(.renewal, _), .noLineage:
            return isAboutEndpoint && Finding.lineageCodes.contains(code)
        case .unreadable(.installFolder, _), .nothingInstalled:
            return Finding.installCodes.contains(code)
        case .renewalWindowUnknown:
            return code == .renewalMoved
        case .nextKeyUnknown:
            return Finding.nextKeyCodes.contains(code)
        case .filesSkipped(let paths):
            return place.map { place in paths.contains { place.file == $0 || place.file.hasPrefix($0 + "/") } } ?? false
        case .machinesUnavailable, .machineSilent:
            return true
        case .onMachine(let other):
            return rests(onMachines: other, gap)
        case .unreadable(.stateFile, _), .unreadable(.feedInput, _), .unwatchedPattern, .notInstalled, .alertNotSent,
            .feedUnavailable, .stateLost, .codeNotRead, .deviceAssumed, .channelFails, .reloadRefused, .behind,
            .listenerCertificate, .centreUnavailable, .notWritten:
            return false
        }
    }

    /// A machine reports its gaps only as findings, so their codes must tell what they can hide.
    private func rests(onMachines other: FindingCode, _ gap: Gap) -> Bool {
        guard state != .blind else { return false }
        switch other {
        case .pinsUnreadable, .pinsMissing, .configRejected:
            return gap.release.map { release == nil || isAbout($0) } ?? true
        case .fileUnreadable, .stateUnusable, .fileNotWritten:
            return true
        case .renewalUnknown:
            return gap.endpoint == nil
                ? Finding.lineageCodes.contains(code) : gap.endpoint == endpoint && Finding.nextKeyCodes.contains(code)
        case .unreachable, .massFailure, .pathDependent:
            return !addresses.isEmpty && [nil, endpoint].contains(gap.endpoint)
        default:
            return false
        }
    }

    private func isInConfig(of fleet: Fleet) -> Bool { fleet.settings.remoteSets.contains { $0.place == place } }

    /// An unreadable file can also take a release out of the fleet, or hide its version.
    private func restsOnUnknownPins(_ gap: Gap, in fleet: Fleet) -> Bool {
        let isLasting = fleet.releases.contains { $0.info == gap.release && $0.origin == .unlistedVersions }
        guard release != nil else { return !isLasting && Finding.pinCodes.contains(code) }
        if isLasting { return gap.release.map(isAbout) == true && code != .pinsUnreadable }
        return releases.contains { own in
            !fleet.releases.contains { own.isSameRelease(as: $0.info) && !$0.hasUnknownPins }
        }
    }
}

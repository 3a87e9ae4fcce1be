import Checks
import Model
import Verdicts

/// What would keep a host's users connected through its next renewal.
extension HostSummary {
    /// Whether the releases would accept a spare key that is on file, or need none.
    package enum Backup: String, Sendable { case ready, needless, none, refused, unknown }

    /// The least safe of its lineages' next keys.
    package var nextKey: String? {
        let keys = renewals.map(\.nextKey)
        return ["new", "unknown", "staged", "same"].first(where: keys.contains) ?? keys.first
            ?? (status.judged.settings.managedBy?.hasOwnKey == false ? "new" : nil)
    }

    /// The weakest of its lineages' guards. What a silent machine last said may no longer hold.
    package var guarding: MachineReport.Guard? {
        let doubts: [MachineReport.Guard] = findings.compactMap {
            $0.code == .hookIneffective
                ? .ineffective : $0.code == .machineSilent && $0.severity > .info ? .unknown : nil
        }
        return [.ineffective, .unguarded, .unknown, .guarded].first(where: (renewals.map(\.guarding) + doubts).contains)
    }

    package var backup: Backup {
        let judged = status.judged
        let isUnread = judged.catalog.releases.contains {
            $0.hasUnknownPins(for: judged.host) && $0.sources[0].origin != .unlistedVersions
        }
        guard !judged.pinningCohorts.isEmpty else { return isUnread ? .unknown : .needless }
        guard let outcomes = status.outlook?.spareKeyOutcomes else { return .unknown }
        if outcomes.newKey == .connects { return .needless }
        guard
            judged.settings.spareKeys.contains(where: { spare in !judged.chains.contains { $0.leaf.key == spare.key } })
        else {
            return judged.catalog.settings.gaps.contains { $0.inputs.contains(.spareKeys) } ? .unknown : Backup.none
        }
        return outcomes.backupKey == .connects ? .ready : outcomes.backupKey == .refused ? .refused : .unknown
    }
}

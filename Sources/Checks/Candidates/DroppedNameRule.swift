import Model
import Support
import Verdicts

/// A pinned host that the certificate in use covers, and its successor does not.
enum DroppedNameRule: CandidateRule {
    static func findings(for judged: JudgedCandidate) -> [Finding] {
        let names = judged.candidate.namesInUse
        guard !names.isEmpty else { return [] }
        // Where a release's pins are not known, any name may be one that it pins.
        let mayBePinned = names.compactMap(Host.init(canonical:))
        let dropped = (judged.catalog.pinnedHosts(named: names) + mayBePinned + judged.candidate.namesOfFolder).distinct
            .filter {
                !judged.candidate.chain.leaf.covers($0)
            }
        return dropped.compactMap { host in
            guard judged.catalog.pins(host) || !judged.candidate.namesOfFolder.contains(host) else {
                return Finding(
                    .nameDropped, endpoint: HostPort(host), .candidate(.nameOfFolderDropped))
            }
            return finding(for: host, in: judged.catalog, by: .certificate)
        }
    }

    /// Nil if nobody pins the host.
    static func finding(for host: Host, in catalog: ReleaseCatalog, by successor: CandidateFact.Successor) -> Finding? {
        let pinning = catalog.cohorts.filter { $0.release.constrains(host) }
        let users = pinning.isEmpty ? catalog.cohorts.filter { $0.release.hasUnknownPins(for: host) } : pinning
        guard !users.isEmpty else { return nil }
        // A name that only may be pinned is a warning, so that a guess does not hold back a renewal.
        let severity: Severity =
            users.allSatisfy { $0.info.status == .retired } ? .info : pinning.isEmpty ? .warning : .critical
        return Finding(
            .nameDropped, severity: severity, endpoint: HostPort(host), cause: "\(successor)",
            .candidate(.nameDropped(by: successor, users: users.title, isCertain: !pinning.isEmpty)))
    }
}

import FoundationEssentials
import Model
import Support
import Verdicts

/// What one call of `evaluate` was given.
struct Run {
    let evidence: Evidence
    let fleet: Fleet
    let purpose: Purpose
    let time: Date

    /// The hosts in the evidence.
    var judgedHosts: [Host] {
        let coming = evidence.candidates.flatMap(\.endpoints) + evidence.requestedKeys.flatMap(\.endpoints)
        return (evidence.endpoints.map(\.endpoint) + coming).map(\.host).distinct
    }

    /// The hosts that findings about the apps must bear on. Nil for all.
    var hosts: [Host]? { purpose.isAboutAllHosts ? nil : judgedHosts }

    /// Every gap that was met while collecting.
    var collectedGaps: [Gap] {
        let onDisk = evidence.endpoints.flatMap(\.files.gaps) + evidence.candidates.flatMap(\.files.gaps)
        return (fleet.settings.gaps + evidence.gaps + onDisk).distinct
    }

    /// The problems that `list` gives for each of a release's sources, less those about other hosts.
    func problems(of release: Release, _ list: (PinSource) -> [SourceProblem]) -> [SourceProblem] {
        release.sources.flatMap { source in
            let problems = list(source)
            guard problems.contains(where: { $0.host != nil }), let hosts else { return problems }
            let patterns = Set(hosts.flatMap(source.matching).map(\.pattern.written))
            return problems.filter { $0.code == .neverMatches || $0.host.map(patterns.contains) ?? true }
        }
    }

    /// The finding with waivers applied and its owner named.
    func settled(_ found: Finding) -> Finding {
        // No waiver lets through a candidate that is out of date, since no client would take it.
        let isOutOfDate =
            purpose.decides && found.code == .invalidChain && found.release == nil
            && [Reason.expired, .notYetValid].contains { found.subject.hasPrefix($0.rawValue + " ") }
        var finding = isOutOfDate ? found : fleet.waiving(found, at: time)
        if finding.code == .renewalBlocked, let reason = evidence.acknowledged[finding.id] {
            finding.severity = .info
            finding.waiver = Waiver(code: finding.code, reason: reason)
        }
        if purpose.criticalCodes.contains(finding.code) { finding.severity = .critical }
        let host = finding.host.flatMap(Host.init(canonical:)) ?? finding.gap?.endpoint?.host
        let listed = host.map(fleet.listedEndpoints) ?? []
        let endpoint = listed.first { $0.name.port == finding.port } ?? listed.first
        finding.owner = endpoint?.owner ?? (finding.machine == nil ? nil : finding.owner)
        finding.runbook = endpoint?.runbook ?? (finding.machine == nil ? nil : finding.runbook)
        return finding
    }
}

extension Fleet {
    fileprivate func waiving(_ finding: Finding, at time: Date) -> Finding {
        guard let waiver = settings.waivers.first(where: { $0.covers(finding, at: time) }) else { return finding }
        var waived = finding
        waived.severity = .info
        waived.waiver = waiver
        return waived
    }
}

import FoundationEssentials

/// Whether a renewed chain may take the place of the one in use.
package struct Replacement: Sendable {
    package let assessments: [JudgedEndpoint]
    /// Only what holds the chain back is critical here.
    package let findings: [Finding]
    /// Nil if there was nothing to compare with.
    package let keepsKey: Bool?

    package var isHeldBack: Bool { findings.contains { $0.severity == .critical } }

    /// `endpoints` are those that the new chain covers. If no release pins any of them, pins cannot hold it back.
    package init(
        new: Chain, old: Chain?, endpoints: [Endpoint], known: [Host] = [], files: EndpointFiles = EndpointFiles(),
        fleet whole: Fleet, at time: Date
    ) {
        let isPinned = endpoints.contains { whole.pins($0.host) }
        let fleet =
            isPinned ? whole : whole.keeping { $0.sources.contains { $0.unreadable != nil || $0.blindSpot != nil } }
        assessments = endpoints.map { JudgedEndpoint(candidate: new, for: $0, files: files, fleet: fleet, at: time) }
        keepsKey = old.map { $0.leaf.pin == new.leaf.pin }
        var findings = old.map { whole.droppedNames(from: $0.leaf, to: new.leaf, known: known) } ?? []
        for assessment in assessments {
            findings += assessment.findings.map { assessment.excusing($0, old: old) }
            guard let old else { continue }
            let (before, after) = (ChainRecord(old, fleet: fleet, at: time), ChainRecord(new, fleet: fleet, at: time))
            if old.leaf != new.leaf { findings += assessment.changes(from: before, to: after, keyCode: .keyNotReused) }
            if before.pathPins != after.pathPins { findings += assessment.unknownReleases }
        }
        self.findings = findings.map { whole.waiving($0, at: time) }
    }
}

extension JudgedEndpoint {
    /// Lowers a critical finding that was as true of the old chain: holding the new one back would help nobody.
    fileprivate func excusing(_ finding: Finding, old: Chain?) -> Finding {
        guard finding.severity == .critical, let old, old.leaf.covers(endpoint.host) else { return finding }
        var wasSo = finding.code == .compromisedKey && old.signers.keys.contains { $0.pin.base64 == finding.subject }
        if let release = fleet.releases.first(where: { $0.audience == finding.audience }) {
            // An old certificate that has just run out does not make a new key acceptable.
            let then = max(old.leaf.notBefore, min(time, old.leaf.notAfter))
            wasSo = release.verdict(host: endpoint.host, chain: old, at: then).outcome == .refused
        }
        guard wasSo else { return finding }
        var lowered = finding
        lowered.severity = .warning
        lowered.detail = (finding.detail.map { $0 + " " } ?? "") + "That was so before this renewal too."
        return lowered
    }

    fileprivate var unknownReleases: [Finding] {
        observations.flatMap(\.verdicts).filter { $0.outcome == .unknown && $0.audience.status != .retired }.map {
            verdict in
            Finding(
                verdict.result.reason == .pinsUnreadable ? .pinsUnreadable : .pathDependent, severity: .critical,
                endpoint: endpoint.name, audience: verdict.audience, subject: "changed",
                cause: verdict.result.detail,
                "A key on the path changed, and nothing tells whether \(verdict.audience.title) would connect.",
                detail: verdict.result.detail,
                fix: "Make the release's pins readable, or pass --force if you know them.")
        }
    }
}

import Model
import Support
import Verdicts

/// What one check says of one subject.
package enum Answer: Sendable {
    case pass
    case fail(Finding)
    /// Something that the check needs was not seen.
    case unknown(Gap)
    /// The config no longer has the release, its pins for the host, its devices, or the files that the check reads.
    case notApplicable
}

/// The answers of one run in one scope. A check passes only if all that it needs was seen.
package struct Answers: Sendable {
    package let findings: [Finding]
    package let catalog: ReleaseCatalog
    private let gaps: [Gap]
    private let endpoint: JudgedEndpoint?

    /// `unseen` are the inputs that the run did not look at.
    package init(_ findings: [Finding], gaps: [Gap] = [], unseen: Inputs = [], catalog: ReleaseCatalog) {
        self.findings = findings
        self.gaps = gaps + (unseen.isEmpty ? [] : [Gap(.notLookedAt(unseen))])
        self.catalog = catalog
        endpoint = nil
    }

    /// In a mass failure, a fault that this machine's own network could cause is no answer.
    package init(_ result: EndpointResult, inMassFailure: Bool = false) {
        let judged = result.judged
        let unread = judged.catalog.releases.filter(\.hasUnknownPins).map { Gap(.pinsLost, release: $0.info) }
        findings = result.findings.filter {
            !inMassFailure || !$0.code.descriptor.needs.contains(.network) || judged.isOwnFault($0)
        }
        gaps =
            result.gaps + judged.catalog.settings.gaps + unread + judged.untriedPins
            + (inMassFailure ? [Gap(.notLookedAt(.network))] : [])
            + (judged.settings.staging.isEmpty || !judged.evidence.staged.isEmpty ? [] : [Gap(.notLookedAt(.staging))])
        catalog = judged.catalog
        endpoint = judged
    }

    /// The answer of the check that made `earlier`, for the same subject. That was seen on `devices`, and under the
    /// roots with the label `roots`.
    package func answer(to earlier: Finding, on devices: [Device]? = nil, under roots: String? = nil) -> Answer {
        let id = earlier.id
        if let again = findings.first(where: { $0.code == earlier.code && $0.id == id }) { return .fail(again) }
        if let gap = gap(hiding: earlier) { return .unknown(gap) }
        guard earlier.machine == nil else { return .pass }
        guard applies(earlier) else { return .notApplicable }
        if let release = release(of: earlier), earlier.isRefusal || earlier.code == .deviceLockout,
            !hasJudged(devices, of: release, for: earlier.code)
        {
            // `--device` may be only for this run.
            return release.devices.isSelection == true ? .unknown(Gap(.notLookedAt(.verdicts))) : .notApplicable
        }
        guard let endpoint else { return .pass }
        if earlier.code.descriptor.needs.contains(.lineages), endpoint.mayHideLineage {
            return .unknown(Gap(.notLookedAt(.lineages)))
        }
        let hasOtherRoots = catalog.settings.hasRootsFromFlag && roots.map { $0 != catalog.roots.label } == true
        return hasOtherRoots ? .unknown(Gap(.notLookedAt(.verdicts))) : .pass
    }

    /// A gap in something that the check needs for this subject.
    package func gap(hiding finding: Finding) -> Gap? {
        let needs = finding.needs
        return gaps.first { gap in
            let lacking = gap.inputs.intersection(needs)
            return !lacking.isEmpty && bears(gap, on: finding, through: lacking)
        }
    }

    package func release(of finding: Finding) -> Release? {
        finding.release.flatMap { info in catalog.releases.first { $0.info.isSameRelease(as: info) } }
    }

    private func bears(_ gap: Gap, on finding: Finding, through lacking: Inputs) -> Bool {
        switch gap.cause {
        case .onMachine:
            finding.state != .blind && [nil, finding.endpoint].contains(gap.endpoint)
                && (gap.addresses.isEmpty || !finding.addresses.isEmpty)
                && gap.release.map { finding.release == nil ? lacking.contains(.pins) : finding.isAbout($0) } ?? true
        case .revocationUnknown(let leaves): leaves.contains { $0.base64 == finding.subject }
        case .verdictUnknown: gap.release.map(finding.isAbout) ?? true
        case .unreadable(.pins, _), .pinsLost, .remoteSetUnknown:
            lacking.contains(.remoteSets) || lacksPins(for: finding, through: gap)
        case .unreadable(.spareKey, _): finding.addresses.isEmpty
        case .unreadable(.renewal, _), .noLineage, .lineageSkipped: finding.port != nil
        case .pinsUndecided(let file): finding.place?.file == file && !UnknownPinsRule.codes.contains(finding.code)
        case .filesSkipped(let paths):
            paths.contains { finding.place?.file == $0 || finding.place?.file.hasPrefix($0 + "/") == true }
        default: true
        }
    }

    /// An unreadable file can also take a release out of the catalog, or hide its version.
    private func lacksPins(for finding: Finding, through gap: Gap) -> Bool {
        if let unlisted = gap.release,
            catalog.releases.contains(where: { $0.info == unlisted && $0.origin == .unlistedVersions })
        {
            return finding.isAbout(unlisted) && finding.code != .pinsUnreadable
        }
        return finding.release == nil
            || finding.releases.contains { own in
                !catalog.releases.contains { own.isSameRelease(as: $0.info) && !$0.hasUnknownPins }
            }
    }

    private func applies(_ finding: Finding) -> Bool {
        if finding.release != nil, finding.state != .blind {
            guard let release = release(of: finding) else { return false }
            let isByPins = finding.code == .lockout && !finding.isLockoutByDevices
            if isByPins, let endpoint, !release.constrains(endpoint.host) { return false }
        }
        guard let endpoint, finding.code.descriptor.needs.contains(.lineages) else { return true }
        return !endpoint.settings.renewals.isEmpty || !endpoint.files.lineages.isEmpty
    }

    /// With no devices, that takes all the release's users.
    private func hasJudged(_ devices: [Device]?, of release: Release, for code: FindingCode) -> Bool {
        guard let devices else { return release.devices.isSelection != true }
        let cohorts = catalog.cohorts + (code == .deviceLockout ? catalog.assumed.cohorts : [])
        return devices.allSatisfy(cohorts.filter { $0.release === release }.compactMap(\.device).contains)
    }
}

extension Finding {
    /// Those that its code declares, and those of its subject. Only `unreachable` needs no chain of its endpoint.
    fileprivate var needs: Inputs {
        var all = code.descriptor.needs.union(.run)
        if port != nil, code != .unreachable { all.insert(.verdicts) }
        if release != nil { all.insert(.pins) }
        if place != nil { all.insert(.file) }
        return all
    }
}

extension JudgedEndpoint {
    /// It was seen at an address that has no part in a mass failure.
    fileprivate func isOwnFault(_ finding: Finding) -> Bool {
        evidence.observations.contains {
            finding.code != .unreachable && $0.address.map(finding.addresses.contains) == true
                && $0.suspectFailure(in: catalog) == nil
        }
    }

    /// Of several lineages, only those of the chains that were seen are judged.
    fileprivate var mayHideLineage: Bool {
        files.lineages.count > 1 && !chains.isEmpty && evidence.observations.contains { $0.chain == nil }
    }

    /// A client that refuses the chain itself never tries its pins, so that shows nothing about them.
    fileprivate var untriedPins: [Gap] {
        let refused = chains.flatMap { $0.verdicts.having { $0.outcome == .refused && $0.stage == .chain } }
        return refused.map { Gap(.verdictUnknown, endpoint: name, release: $0.release) }
    }
}

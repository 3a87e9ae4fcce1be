import Model
import Rules
import Verdicts

/// What an evaluation says of one scope's problems. An open problem that is not among its findings has ended, unless
/// it rests on one of its gaps.
package struct ScopeUpdate: Sendable {
    /// During a mass failure, that one finding speaks for these.
    private static let massFailureCodes: Set<FindingCode> = [.unreachable, .invalidChain, .incompleteChain]

    package let scope: Scope
    package let findings: [Finding]
    private let gaps: [Gap]
    private let fleet: Fleet
    /// Codes of which it says nothing. Nil stands for all: it then opens problems and ends none.
    private let silentOn: Set<FindingCode>?

    package func ends(_ problem: Finding) -> Bool {
        silentOn?.contains(problem.code) == false && !gaps.contains { problem.rests(on: $0, in: fleet) }
    }

    /// The updates of a check, or of any part of the daemon's work.
    package static func all(in evaluation: Evaluation) -> [ScopeUpdate] {
        let fleet = evaluation.fleet
        let isMassFailure = evaluation.general.contains { $0.findings.contains { $0.code == .massFailure } }
        let muted = isMassFailure ? massFailureCodes : []
        let general = evaluation.general.map { part in
            guard evaluation.purpose == .checkHosts else {
                return ScopeUpdate(
                    scope: part.scope, findings: part.findings, gaps: part.gaps, fleet: fleet, silentOn: [])
            }
            return openingOnly(
                part.findings.filter { $0.gap != nil || $0.code == .massFailure }, in: part.scope, fleet: fleet)
        }
        let fleetGaps = fleet.gapsInPinsAndFiles
        return general
            + evaluation.endpoints.map { result in
                ScopeUpdate(
                    scope: .endpoint(result.judged.name.description),
                    findings: result.findings.filter { !muted.contains($0.code) },
                    gaps: result.gaps + fleetGaps + result.judged.untriedPins, fleet: fleet, silentOn: muted)
            }
    }

    /// The updates of the hook, whose findings stay open until it next runs for the same certificate. Their ids differ
    /// from a probe's, so that "would be locked out" never stands in for "is locked out". Gaps in the apps and the
    /// config are the fleet's problems, which any later check can end.
    package static func ofHook(_ evaluation: Evaluation, certificate: String) -> [ScopeUpdate] {
        let general = evaluation.general.flatMap(\.findings)
        let ofFleet = general.filter { $0.gap != nil && $0.code != .hookFailed }
        let fleetIDs = Set(ofFleet.map(\.id))
        let own = evaluation.findings.filter { !fleetIDs.contains($0.id) }.map { finding in
            var marked = finding
            if finding.code != .renewalBlocked { marked.subject += " in the hook" }
            return marked
        }
        let hasFailed = general.contains { $0.code == .hookFailed }
        return [
            ScopeUpdate(
                scope: .hook(certificate), findings: own, gaps: [], fleet: evaluation.fleet,
                silentOn: hasFailed ? nil : []),
            openingOnly(ofFleet, in: .fleet, fleet: evaluation.fleet),
        ]
    }

    /// Ends every problem of a scope.
    package static func ending(_ scope: Scope, fleet: Fleet) -> ScopeUpdate {
        ScopeUpdate(scope: scope, findings: [], gaps: [], fleet: fleet, silentOn: [])
    }

    /// Ends the problems of the endpoints among `scopes` that are no longer watched. While some release's pins are not
    /// known, a host may have left the list only because of that, so then it takes `watch: false`.
    package static func endingUnwatched(among scopes: [Scope], fleet: Fleet) -> [ScopeUpdate] {
        let watched = Set(fleet.watchedEndpoints.map(\.name.description))
        let listed = Set(fleet.settings.endpoints.map(\.name.description))
        let isListWhole = !fleet.releases.contains {
            $0.mayPinUnnamedHosts && $0.sources[0].origin != .unlistedVersions
        }
        return scopes.compactMap { scope in
            guard case .endpoint(let name) = scope, !watched.contains(name), isListWhole || listed.contains(name) else {
                return nil
            }
            return ending(scope, fleet: fleet)
        }
    }

    private static func openingOnly(_ findings: [Finding], in scope: Scope, fleet: Fleet) -> ScopeUpdate {
        ScopeUpdate(scope: scope, findings: findings, gaps: [], fleet: fleet, silentOn: nil)
    }
}

extension Fleet {
    /// The gaps that every endpoint's problems may rest on.
    fileprivate var gapsInPinsAndFiles: [Gap] {
        settings.gaps + releases.filter(\.hasUnknownPins).map { Gap(.pinsLost, release: $0.info) }
    }
}

extension JudgedEndpoint {
    /// A client that refuses the chain itself never tries its pins, so that shows nothing about them.
    fileprivate var untriedPins: [Gap] {
        let refused = chains.flatMap { $0.verdicts.filter { $0.outcome == .refused && $0.result.stage == .chain } }
        return refused.map { Gap(.verdictUnknown, endpoint: name, release: $0.release) }
    }
}

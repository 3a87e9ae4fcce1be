import Checks
import FoundationEssentials
import Model
import Support
import Verdicts

/// What one run means for the problems of one scope.
package struct ScopeUpdate: Sendable {
    /// What it means if an open problem is not among the findings.
    enum Absence {
        /// It ends if its check has passed, or no longer applies.
        case followsAnswer
        case showsNothing
        case ends(Ending)
        /// A write was admitted, which may never happen. A probe must see this certificate.
        case awaits(RenewedCertificate?)
    }

    package let scope: Scope
    let answers: Answers
    private(set) var absence: Absence = .followsAnswer
    /// False if the open changes could not be read from the state file.
    private(set) var knowsChanges: Bool = true
    /// Set for an endpoint that was probed.
    private(set) var result: EndpointResult?
    /// Set for the hook.
    private(set) var renewal: RenewedCertificate?

    var findings: [Finding] { answers.findings }
    var catalog: ReleaseCatalog { answers.catalog }

    /// The updates of a check, or of any part of the daemon's work.
    package static func all(in evaluation: Evaluation, knowsChanges: Bool = true) -> [ScopeUpdate] {
        let isMassFailure = evaluation.general.contains { $0.findings.contains { $0.code == .massFailure } }
        let general = evaluation.general.map { part in
            let isPartial = part.unseen == .all
            let findings = part.findings.filter { !isPartial || $0.gap != nil || $0.code == .massFailure }
            return ScopeUpdate(
                scope: part.scope,
                answers: Answers(findings, gaps: part.gaps, unseen: part.unseen, catalog: evaluation.catalog),
                absence: isPartial ? .showsNothing : .followsAnswer)
        }
        return general
            + evaluation.endpoints.map { result in
                ScopeUpdate(
                    scope: .endpoint(result.judged.name.description),
                    answers: Answers(result, inMassFailure: isMassFailure),
                    knowsChanges: knowsChanges, result: result)
            }
    }

    /// The updates of the hook. Gaps in the apps and the config are the catalog's problems, which any later check can
    /// end. A renewal that could not even be read is known only by its `files`.
    package static func ofHook(_ evaluation: Evaluation, files: String) -> [ScopeUpdate] {
        let catalog = evaluation.catalog
        let general = evaluation.general.flatMap(\.findings)
        let ofCatalog = general.filter { $0.gap != nil && $0.code != .hookFailed }
        let catalogIDs = Set(ofCatalog.map(\.id))
        let ofRenewal = evaluation.findings.filter { !catalogIDs.contains($0.id) }.map { finding in
            var marked = finding
            if finding.code != .renewalBlocked { marked.subject += Problem.hookMark }
            return marked
        }
        let hasFailed = general.contains { $0.code == .hookFailed }
        let candidate = evaluation.candidates.first?.candidate
        let byFiles = Scope.hook("files " + files)
        let scope = candidate.map { Scope.hook("\($0.endpoints[0].name) \($0.chain.leaf.key.kind.family)") } ?? byFiles
        return [
            ScopeUpdate(
                scope: scope, answers: Answers(ofRenewal, catalog: catalog),
                absence: hasFailed ? .showsNothing : .followsAnswer,
                renewal: candidate.map(RenewedCertificate.init)),
            ScopeUpdate(scope: .catalog, answers: Answers(ofCatalog, catalog: catalog), absence: .showsNothing),
        ] + (hasFailed ? [] : [ScopeUpdate(scope: byFiles, answers: Answers([], catalog: catalog))])
    }

    /// The updates of the admission webhook. A request is no evidence, so only a probe shows an object renewed. Where
    /// none ever will, as for a CA or a host that is not watched, an admitted write ends its hold as unwatched.
    package static func of(_ outcome: AdmissionOutcome, _ evaluation: Evaluation) -> [ScopeUpdate] {
        let catalog = evaluation.catalog
        let isProbed =
            !outcome.isOfAuthority && catalog.watchedEndpoints.contains { outcome.endpoints.contains($0.name) }
        let absence: Absence =
            switch outcome.action {
            case .denied: .followsAnswer
            case .overridden: .ends(.waived)
            case .admitted:
                isProbed ? .awaits(outcome.issued.map(RenewedCertificate.init(admitted:))) : .ends(.unwatched)
            }
        let renewal = outcome.isReplacedServed ? outcome.replaced.map(RenewedCertificate.init(after:)) : nil
        return ([outcome.scope] + (outcome.action == .denied ? [] : outcome.alsoEnds)).map {
            ScopeUpdate(
                scope: $0, answers: Answers(evaluation.findings, catalog: catalog), absence: absence, renewal: renewal)
        }
    }

    /// What a round learnt of the state file or the channels: `evaluation` has the findings for their gaps.
    package static func of(_ scope: Scope, _ evaluation: Evaluation) -> ScopeUpdate {
        ScopeUpdate(scope: scope, answers: Answers(evaluation.findings, catalog: evaluation.catalog))
    }

    /// Ends the problems of a scope that nothing looks at any more.
    package static func unwatching(_ scope: Scope, catalog: ReleaseCatalog) -> ScopeUpdate {
        ScopeUpdate(scope: scope, answers: Answers([], catalog: catalog), absence: .ends(.unwatched))
    }

    /// For the endpoints among `scopes` that are no longer watched. While some release's pins are not known, a host
    /// may have left the list only because of that, so then it takes `watch: false`.
    package static func unwatching(among scopes: [Scope], catalog: ReleaseCatalog) -> [ScopeUpdate] {
        let watched = Set(catalog.watchedEndpoints.map(\.name.description))
        let listed = Set(catalog.settings.endpoints.map(\.name.description))
        let isListWhole = !catalog.releases.contains {
            $0.mayPinUnnamedHosts && $0.origin != .unlistedVersions
        }
        return scopes.compactMap { scope in
            guard case .endpoint(let name) = scope, !watched.contains(name), isListWhole || listed.contains(name) else {
                return nil
            }
            return unwatching(scope, catalog: catalog)
        }
    }

    /// The same findings, from a run that cannot show a problem gone.
    package var endingNothing: ScopeUpdate {
        var update = self
        update.absence = .showsNothing
        return update
    }
}

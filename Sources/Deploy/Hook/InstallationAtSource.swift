import Checks
import FoundationEssentials
import Loading
import Model
import PKI
import Renewals
import Servers
import Support
import Surveying
import System
import Verdicts
import Wording

/// What becomes of the pair in the ACME client's own files.
extension Installation {
    /// certbot runs the hook for every certificate of the machine, and the config may have nothing to do with some.
    var isConcerned: Bool {
        let names = leaf.hostNames + (inUse?.leaf.hostNames ?? [])
        // Where some lineages are guarded, pins that cannot be read are taken to be theirs.
        return isRehearsal || source?.actions.kept.exists == true
            || (catalog.releases.contains(where: \.mayPinUnnamedHosts) && source?.guardedSiblings().isEmpty != false)
            || catalog.settings.endpoints.contains { names.contains(where: $0.host.matches(certificateName:)) }
            || !catalog.pinnedHosts(named: names).isEmpty
            || !searcher.searched(Candidate(renewed.chain, for: endpoints, replacing: inUse)).files.keyHits.isEmpty
    }

    func review(in source: SourceGuard, installed places: [Destinations.Destination]) -> SourceReview {
        let installed = places.filter(\.isRelated).compactMap { place in
            place.target.flatMap { survey.keyIfUsable(at: $0.keyPath) }.flatMap { key in
                place.installed.map { StoredPair($0.served, key: key) }
            }
        }
        let unnamed = endpoints.filter { !leaf.covers($0.host) }
        return SourceReview(
            of: pair, in: source, installed: installed, unnamed: unnamed, catalog: catalog, searcher: searcher,
            builder: builder, lists: isRehearsal ? nil : lists, at: time)
    }

    /// Takes a refused pair out of the client's files. Returns no candidate if the pair stays there.
    mutating func holdAtSource(
        by review: SourceReview, _ places: [Destinations.Destination], into result: inout Result
    )
        -> [Candidate]
    {
        guard var sourceGuard = source, !settings.isForced else { return [] }
        let filled = places.filter {
            $0.isRelated && $0.installed?.leaf.sharesName(with: leaf) == true && guards($0.target)
        }
        var all =
            filled.isEmpty
            ? [candidate(replacing: nil, in: nil)] : filled.map { candidate(replacing: $0.installed, in: $0.target) }
        if filled.isEmpty { all[0].loadErrors = renewed.loadErrors }
        let judged = all.map { ($0, $0.decision(for: catalog, at: time)) }
        // A hold that was cut short is finished, whatever has changed since.
        let resumed = keptAside != nil && !settings.isByHand ? judged[0] : nil
        guard let (refused, decision) = judged.first(where: { !$0.1.isSafe }) ?? resumed else { return [] }
        // By hand, the pair may have been in service for weeks, and unknown pins are then no reason to take it out.
        if case .unknown = decision, settings.isByHand, keptAside == nil,
            Files.modified(call.chain) ?? time < time - .day
        {
            return []
        }
        switch review.way(from: refused.replaced, hasDeadline: !isRehearsal) {
        case .none: return []
        case .goAhead(let end):
            goesAheadBefore = end
            return []
        case .putBack(let earlier, let refusal):
            var held = refused
            var outcome = HookOutcome(
                self.decision(for: filled.first?.target, replacing: refused.replaced), client: call.client)
            do {
                // The pair's folder gets another name when it is put back.
                let bytes = try earlier.bytes()
                let standing = sourceGuard.hold.flatMap { keptAside != nil && $0.isFinished ? $0 : nil }
                let hold =
                    try standing
                    ?? sourceGuard.putBack(
                        earlier, inPlaceOf: pair, for: refusal, reasons: decision.reasons,
                        version: settings.isByHand ? nil : call.chain)
                result.hold = hold
                if settings.isByHand, standing == nil { fixCopies(of: sourceGuard.actions, with: bytes) }
                outcome.hold = (hold, earlier.leaf)
                outcome.decision.action = .heldBack
                outcome.decision.putBack = earlier.leaf.pin
            } catch {
                outcome.decision.action = .failed
                let cause = error as? InputError ?? InputError(file: call.chain, "\(error)")
                gaps.append(Gap(.notInstalled(cause), endpoint: endpoints[0].name))
            }
            source = sourceGuard
            held.outcome = outcome
            return [held]
        }
    }

    /// Where no client has called the hook, the client may have handed the refused pair to a local server already.
    private mutating func fixCopies(of actions: LineageActions, with earlier: PairBytes) {
        do {
            var files = try HostFiles(loaded, renewals: [actions.lineage.origin])
            var isFixed = false
            for var served in try files.pairs(of: endpoints[0]) where served.lineage?.keyPath == actions.lineage.keyPath
            {
                served.readers.removeAll { survey.chainIfUsable(at: $0.use.certificate.path)?.leaf != leaf }
                let copies = ServerCopy.all(of: served, besides: actions.livePaths, on: files)
                try copies.flatMap { try $0.states(holding: earlier) }.writeTogether()
                isFixed = isFixed || !copies.isEmpty
            }
            guard !isFixed, let copy = actions.lineage.foreignCopy else { return }
            throw InputError(
                file: copy, "is not on this machine, and has the refused pair; reload no server that reads it")
        } catch {
            let cause = error as? InputError ?? InputError(file: call.chain, "\(error)")
            gaps.append(Gap(.notInstalled(cause), endpoint: endpoints[0].name))
        }
    }

    /// Notes in the client's files what became of a pair that stays there.
    mutating func conclude(_ decisions: [HookDecision], into result: inout Result) {
        guard var sourceGuard = source, changesFiles else { return }
        defer { source = sourceGuard }
        let isRefused = decisions.contains { [.heldBack, .notStopped].contains($0.action) }
        let hasFailed = decisions.contains { [.rolledBack, .failed].contains($0.action) }
        result.wentAhead = goesAheadBefore != nil
        guard keptAside == nil else {
            result.released = isRefused || hasFailed ? nil : keptAside
            return
        }
        if let open = sourceGuard.accept(pair, as: isRefused ? .seen : .accepted) {
            result.leavesHoldOpen = true
            result.notes.append("It lacks \(listed(open.missingNames(in: leaf))), so the hold stays open.")
        }
        sourceGuard.noteInstallation(hasFailed: hasFailed)
    }
}

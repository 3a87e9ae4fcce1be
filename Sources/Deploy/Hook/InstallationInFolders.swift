import Checks
import FoundationEssentials
import Loading
import Model
import Renewals
import Servers
import Support
import Surveying
import System

/// What becomes of the pair in an install folder, and the reload after it.
extension Installation {
    mutating func settled(_ destination: Destinations.Destination) async -> Candidate {
        do { return try await settle(destination) } catch {
            var candidate = Candidate(renewed.chain, for: endpoints, replacing: previousChain())
            candidate.outcome = HookOutcome(decision(for: destination.target, replacing: nil), client: call.client)
            candidate.outcome?.decision.action = .failed
            gaps.append(Gap(.notInstalled(error), endpoint: endpoints[0].name))
            return candidate
        }
    }

    private mutating func settle(_ destination: Destinations.Destination) async throws(InputError) -> Candidate {
        let target = destination.target
        if let path = target?.path, Files.exists(path),
            Files.resolved(path) == Files.resolved(call.chain.folder.joining("."))
        {
            throw InputError(
                file: path, "is \(call.client)'s own folder; the hook needs another, which only it writes to")
        }
        // Locked before the comparison, so that no other hook changes what is being compared with.
        let folder = try target.flatMap { target throws(InputError) in
            changesFiles ? try InstallFolder(locking: target) : nil
        }
        defer { withExtendedLifetime(folder) {} }
        let guarded = guards(target) ? target : nil
        let installed = guarded.flatMap { survey.lastChain(in: $0) }
        let isRelated = destination.isRelated && installed?.leaf.sharesName(with: leaf) != false
        var candidate = candidate(replacing: isRelated ? installed : nil, in: isRelated ? guarded : nil)
        if guarded == nil { candidate.loadErrors = renewed.loadErrors }
        let isSafe = candidate.decision(for: catalog, at: time).isSafe
        var outcome = HookOutcome(decision(for: target, replacing: candidate.replaced), client: call.client)
        if !isRelated {
            outcome.decision.action = .unrelated
        } else if renewed.key.key != leaf.key || (!isSafe && !isOverridden) {
            // A veto would stop dehydrated's other certificates, and have it order this one at every run.
            outcome.decision.action =
                (call.isVeto && source == nil) || (guarded != nil && !call.isVeto) ? .heldBack : .notStopped
        } else if changesFiles {
            let isThere = guarded?.holds(renewed.bytes, password: options.password) == true
            outcome.reloadFailure = try await install(to: isThere ? nil : folder, then: destination.then)
            outcome.decision.action = outcome.reloadFailure != nil ? .rolledBack : target == nil ? .passed : .installed
            outcome.decision.isForced = !isSafe && settings.isForced
            outcome.goesAheadBefore = isSafe ? nil : goesAheadBefore
        }
        candidate.outcome = outcome
        return candidate
    }

    /// Returns how the reload failed, if it did. The earlier pair is then put back.
    private func install(to folder: InstallFolder?, then: String?) async throws(InputError) -> String? {
        let earlier = try folder?.install(renewed.bytes, password: options.password)
        guard let then, let failure = await loaded.run(shell: then, timeout: budget.reload) else { return nil }
        let sentence = "The command given as `then` \(failure)."
        guard let folder else { return sentence }
        try folder.restore(earlier)
        let again = earlier == nil ? nil : await loaded.run(shell: then, timeout: budget.secondReload)
        return sentence + " The earlier files are back\(again.map { ", and on them the command \($0)" } ?? "")."
    }
}

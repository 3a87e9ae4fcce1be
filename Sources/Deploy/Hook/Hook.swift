import Checks
import Config
import FoundationEssentials
import Loading
import Model
import Monitor
import Renewals
import Support
import Surveying
import System
import Verdicts

/// What the hook is told to do with a renewal that passes. Each falls back on the endpoint's config.
package struct HookSettings: Sendable {
    package var installTo: String?
    package var then: String?
    package var wait: Double?
    package var isForced: Bool = false
    package var reason: String?
    /// Further places of ACME clients' files.
    package var renewals: [String] = []
    /// A person or the timer runs it, and no ACME client.
    var isByHand: Bool = false

    package init() {}
}

package struct HookResult: Sendable {
    package var decisions: [HookDecision]
    package var evaluation: Evaluation
    /// What else it did or left, in sentences.
    package var notes: [String] = []
    /// The client must go on as after a success, whatever was found.
    package var mustSucceed: Bool = false
}

/// Judges a renewed chain, and lets it into service only if it locks nobody out. ACME clients ignore its exit code, so
/// whatever goes wrong after the config is read ends in an alert.
package struct Hook {
    private let call: HookCall
    private let settings: HookSettings
    private let loaded: LoadedConfig
    private let budget: HookBudget
    /// The client's lock, if this process has taken it.
    var locks: ClientLocks?

    package init(_ call: HookCall, settings: HookSettings, options given: Options) throws(InputError) {
        let options = Hook.withOwnStateFolder(given, for: call)
        do { self.init(call, settings: settings, loaded: try LoadedConfig(unattended: options)) } catch {
            // Without the config, a renewal that keeps the key can still get through, if it is clear where to.
            guard settings.installTo != nil || call.lineage != nil else { throw error }
            self.init(call, settings: settings, loaded: LoadedConfig(options, unreadable: error))
        }
    }

    init(_ call: HookCall, settings: HookSettings, loaded: LoadedConfig) {
        self.call = call
        self.settings = settings
        self.loaded = loaded
        budget = HookBudget(environment: loaded.options.environment)
    }

    /// The state folder of the client's own unit is not pinwatch's. A client that may not write to pinwatch's has its
    /// hook remember in the lineage's folder, and `check` learns of a hold from there.
    private static func withOwnStateFolder(_ given: Options, for call: HookCall) -> Options {
        var options = given
        guard let kept = call.keptFolder else { return options }
        if given.environment["INVOCATION_ID"] != nil,
            given.environment["STATE_DIRECTORY"]?.fileName.contains("pinwatch") == false
        {
            options.environment["STATE_DIRECTORY"] = nil
        }
        guard let config = ConfigPlace(options)?.path, Files.isFolder(kept) else { return options }
        let usual = StatePlace(config: config, environment: options.environment).stateFile
        if !Files.canWrite(usual) { options.environment["STATE_DIRECTORY"] = kept }
        return options
    }

    /// For a call that brings no renewal. Nil unless it has found a pair that went round the hook, and judged that.
    package static func tend(_ call: HookCall, options: Options) async throws -> HookResult? {
        let finder = LineageFinder(environment: options.environment)
        var source = SourceGuard(finder.lineage(of: call), finder: finder)
        guard try source?.tend(isAfterOrder: call.moment == .afterOrder) == true else { return nil }
        var settings = HookSettings()
        settings.isByHand = true
        return try await Hook(call, settings: settings, options: options).run()
    }

    private var environment: [String: String] { loaded.options.environment }

    package func run() async throws -> HookResult {
        var catalog = await loaded.catalogWithRemoteSets()
        let store = FallbackStore(loaded)
        let rehearsal = environment[HookScript.rehearsalVariable]
        let isSilent = rehearsal != nil || environment[HookScript.replayVariable] != nil
        let start = loaded.options.at == nil && !isSilent ? store.read { Round.Start($0, endpoints: []) } : .atCommit
        var work = Installation.Result(time: loaded.options.time)
        do {
            var installation = try Installation(
                call, settings: settings, loaded: loaded, catalog: catalog, budget: budget)
            work = await installation.run()
            catalog = catalog.knowing(installation.lists.revocations)
            work.notes += installation.lists.revocations.map {
                "An earlier certificate for the key \($0.key) was revoked\($0.reason == .keyCompromise ? " as leaked" : ""), so it is not put back."
            }
        } catch {
            work.gaps = [Gap(.notInstalled(error))]
        }
        var notes = work.notes
        if let released = work.released {
            notes += try await release(released, by: work)
            let lineage = try work.source?.actions.reread().lineage
            for index in work.candidates.indices {
                work.candidates[index].files.lineages = [lineage].compactMap(\.self)
            }
        }
        let isQuiet = isSilent || work.isNoNews
        if !isQuiet, loaded.options.at == nil { await HookProbes(loaded, settings, budget).confirm(&work, call: call) }
        let evaluation = review(
            .renewal(work.candidates, served: work.served, gaps: work.gaps), catalog: catalog, at: work.time
        ).evaluation
        var round = Round(
            .hook(evaluation, files: call.lastingName), catalog: catalog, config: loaded.config, start: start,
            at: work.time
        )
        round.mayEndProblems = !work.leavesHoldOpen
        var result = HookResult(decisions: work.decisions, evaluation: evaluation, notes: notes)
        let isVetoed = call.isVeto && work.hold == nil && Hook.vetoes(result.decisions)
        result.mustSucceed =
            call.isVeto ? !isVetoed : call.stopsOnFailure && (work.hold != nil || work.wentAhead || isQuiet)
        if let rehearsal {
            let endpoints = work.candidates.flatMap(\.endpoints)
            try await HookFitness(after: result.evaluation, at: endpoints, loaded: loaded).write(to: rehearsal)
        }
        guard !isQuiet else { return result }
        // dehydrated calls again to deploy what has passed, and that call tells of it.
        guard loaded.options.at == nil, !call.isVeto || isVetoed || work.hold != nil else {
            let record = DecisionRecord(
                .hook, codes: result.decisions.map(\.action.rawValue), evaluation: result.evaluation)
            result.evaluation = result.evaluation.amended(gaps: record.store(in: loaded.state))
            return result
        }
        let told = try await Notifier(loaded).tell(
            round, store: store, beats: false, timeout: HookBudget.sendingTimeout)
        var gaps: [Gap] = []
        do { try work.hold.map { try work.source?.finish($0) } } catch let error as InputError {
            gaps = [Gap(.notWritten(error, purpose: "its record of a hold"))]
        }
        result.evaluation = told.evaluation.amended(
            gaps: gaps + (MetricsFile(loaded, store: store)?.writeAfterHook() ?? []))
        return result
    }

    /// Whether dehydrated must not switch to the new certificate.
    private static func vetoes(_ decisions: [HookDecision]) -> Bool {
        decisions.isEmpty || decisions.contains { $0.action == .heldBack || $0.action == .failed }
    }

    /// No client goes on to deploy a pair that was kept aside, so the hook does.
    private func release(_ pair: StoredPair, by work: Installation.Result) async throws -> [String] {
        guard let lineage = work.source?.lineage, let endpoint = work.candidates.first?.candidateEndpoint
        else {
            return []
        }
        return try await HeldRelease.run(
            pair, of: lineage, at: endpoint, renewals: settings.renewals, locks: locks, with: loaded)
    }
}

extension Candidate {
    /// The first that is no stand-in for a wildcard, if there is one.
    fileprivate var candidateEndpoint: Endpoint? { endpoints.first { !$0.host.isStandIn } ?? endpoints.first }
}

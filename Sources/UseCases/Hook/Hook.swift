import Alerting
import Config
import FoundationEssentials
import Loading
import Model
import Renewals
import Rules
import State
import Support
import System
import Verdicts

/// What the hook is told to do with a renewal that passes. Each falls back on the endpoint's config.
package struct HookSettings: Sendable {
    package var installTo: String?
    package var then: String?
    package var wait: Double?
    package var isForced: Bool = false
    package var reason: String?

    package init() {}
}

/// Judges a renewed chain, and puts it in service only if it locks nobody out. ACME clients ignore its exit code, so
/// whatever goes wrong after the config is read ends in an alert.
package struct Hook {
    private let call: HookCall
    private let settings: HookSettings
    private let loaded: LoadedConfig
    private let budget: HookBudget

    package init(_ call: HookCall, settings: HookSettings, options: Options) throws(InputError) {
        self.call = call
        self.settings = settings
        budget = HookBudget(environment: options.environment)
        do { loaded = try LoadedConfig(options) } catch {
            // Without the config, a renewal that keeps the key can still get through, if it is clear where to.
            guard settings.installTo != nil || call.isVeto else { throw error }
            loaded = LoadedConfig(options, unreadable: error)
        }
    }

    package func run() async throws -> (decisions: [HookDecision], evaluation: Evaluation) {
        let fleet = await loaded.fleetWithRemoteSets()
        let store = FailoverStore(loaded)
        let isRehearsal = loaded.options.environment[LineageActions.rehearsalVariable] != nil
        let start = loaded.options.at == nil && !isRehearsal ? store.read { Round.Start($0, endpoints: []) } : .atCommit
        var evidence = Evidence()
        var time = loaded.options.time
        do throws(InputError) {
            var installation = try Installation(call, settings: settings, loaded: loaded, fleet: fleet, budget: budget)
            time = installation.time
            evidence = await installation.run()
            if let path = loaded.options.environment[LineageActions.rehearsalVariable] {
                try Files.write(Array((try? JSONEncoder().encode(installation.rehearse(evidence))) ?? Data()), to: path)
            }
        } catch {
            evidence.gaps = [Gap(.notInstalled(error))]
        }
        guard !isRehearsal else {
            return (
                evidence.candidates.compactMap(\.outcome?.decision),
                evaluate(evidence, fleet: fleet, purpose: .hook, at: time)
            )
        }
        if !call.isVeto, loaded.options.at == nil { await confirm(&evidence) }
        var round = Round(evidence, fleet: fleet, config: loaded.config, purpose: .hook, start: start, at: time)
        round.renewedFiles = call.lastingName
        let decisions = evidence.candidates.compactMap(\.outcome?.decision)
        // dehydrated calls again to deploy what was not vetoed, and that call tells of it.
        guard loaded.options.at == nil, !call.isVeto || Hook.vetoes(decisions) else {
            let evaluation = round.evaluateAlone()
            let record = DecisionRecord(.hook, codes: decisions.map(\.action.rawValue), evaluation: evaluation)
            return (decisions, evaluation.amended(gaps: record.store(in: loaded.state)))
        }
        let evaluation = try await Notifier(loaded).tell(
            round, store: store, beats: false, patience: HookBudget.sendingPatience)
        return (decisions, evaluation.amended(gaps: MetricsFile(loaded, store: store)?.writeAfterHook() ?? []))
    }

    /// Whether dehydrated must not switch to the new certificate.
    package static func vetoes(_ decisions: [HookDecision]) -> Bool {
        decisions.isEmpty || decisions.contains { $0.action == .heldBack || $0.action == .failed }
    }

    /// Polls every address until it serves the new certificate. After a hold, one probe shows whether it was bypassed.
    private func confirm(_ evidence: inout Evidence) async {
        guard let first = evidence.candidates.first,
            let wait = settings.wait ?? first.endpoints.compactMap(\.wait).max()
        else { return }
        let leaf = first.chain.leaf
        let real = first.endpoints.filter { $0.isWatched && !$0.host.name.hasPrefix(Fleet.standInLabel + ".") }.map {
            loaded.connected($0).sampledAfterChange
        }
        guard !real.isEmpty else { return }
        let observer: Observer
        do { observer = try Observer(loaded) } catch {
            evidence.endpoints = real.map { endpoint in
                let failure = Observation(
                    endpoint: endpoint.name, address: nil, chain: nil, failure: .noHandshake("\(error)"))
                return EndpointEvidence(endpoint, observations: [failure], at: Date())
            }
            return
        }
        if let held = evidence.candidates.firstIndex(where: { $0.outcome?.decision.action == .heldBack }) {
            evidence.candidates[held].outcome?.probes = await observer.observe(
                real, timeout: budget.probeTimeout(loaded.options.timeout))
        }
        guard evidence.candidates.contains(where: { [.installed, .passed].contains($0.outcome?.decision.action) })
        else { return }
        let hasFailed = evidence.candidates.contains {
            [.rolledBack, .failed, .heldBack].contains($0.outcome?.decision.action)
        }
        let deadline = steadySeconds() + budget.wait(wait, hasNews: hasFailed)
        var live = await observer.observe(real, timeout: budget.probeTimeout(loaded.options.timeout))
        while live.contains(where: { !$0.addresses(notServing: leaf).isEmpty }), steadySeconds() < deadline {
            await rest(seconds: min(0.5, max(0, deadline - steadySeconds())))
            live = await observer.observe(real, timeout: budget.probeTimeout(loaded.options.timeout))
        }
        for index in live.indices { live[index].awaitedLeaf = leaf }
        evidence.endpoints = live
    }
}

import Alerting
import Checks
import Config
import FoundationEssentials
import Loading
import Machines
import Model
import Planning
import Support
import Surveying
import System
import Verdicts

/// Probes hosts and judges what they serve.
package struct Check {
    private let loaded: LoadedConfig
    private let progress: Progress

    package init(_ loaded: LoadedConfig, progress: @escaping Progress = { _, _ in }) {
        self.loaded = loaded
        self.progress = progress
    }

    /// With no `hosts`, everything that is watched. `notifies` sends the alerts that follow.
    package func run(hosts: [TypedHost] = [], notifies: Bool = false) async throws -> Evaluation {
        guard !notifies || !loaded.config.channels.isEmpty || loaded.config.metricsFile != nil else {
            throw Failure.usage("--notify needs a config with `alerts` or `metrics_file`")
        }
        let catalog = await loaded.catalogWithRemoteSets()
        let endpoints = loaded.endpoints(for: hosts, in: catalog)
        let sends = notifies && loaded.options.at == nil
        let store = sends ? FallbackStore(loaded) : nil
        // A state file that cannot be read is a gap of the round, which then ends no problem.
        let earlier = store?.read { $0 } ?? loaded.state.problemsIfReadable()
        let start = Round.Start(earlier ?? Problems(), endpoints: endpoints)
        var seen = try await Observer.survey(endpoints, with: loaded, also: start.faultyAddresses, progress: progress)
        if sends { seen = try await confirmed(seen, in: catalog, also: start.faultyAddresses) }
        var survey = Survey(hosts.isEmpty ? .everything : .namedHosts, endpoints: seen)
        survey.machines = await loaded.surveyMachines(grace: sends ? loaded.config.daemon.interval : 0)
        let round = Round(
            .survey(survey), catalog: catalog, config: loaded.config, start: start, at: loaded.options.time)
        let (evaluation, problems) =
            if let store { try await Notifier(loaded).tell(round, store: store, beats: hosts.isEmpty) } else {
                remember(round)
            }
        guard !endpoints.isEmpty || survey.machines != nil || evaluation.status() != .ok else {
            throw Failure.usage("nothing to check: give a HOST, or a config or --app that names one")
        }
        // Another node or other roots, tried by hand, say nothing of this machine.
        let isTrial = !notifies && !(loaded.options.connect.isEmpty && loaded.options.caFiles.isEmpty)
        guard hosts.isEmpty, !isTrial, loaded.config.metricsFile != nil else { return evaluation }
        let file = MetricsFile(loaded, store: store ?? FallbackStore(loaded))
        let whole = evaluation.amended(open: problems.map(UnseenProblems.allFindings) ?? [], gaps: [])
        return evaluation.amended(gaps: file?.write(Overview(whole, history: nil), problems: problems) ?? [])
    }

    /// Everything that the dashboard shows.
    package func overview() async throws -> Overview {
        let evaluation = try await run()
        var gaps: [Gap] = []
        let stored = loaded.state.withStateFile(gaps: &gaps) { state throws(InputError) in
            try StoredView(state, at: evaluation.time)
        }
        var overview = Overview(
            evaluation.amended(gaps: gaps.filter { !evaluation.gaps.contains($0) }), history: stored?.history)
        stored?.fill(&overview)
        return overview
    }

    private func remember(_ round: Round) -> (evaluation: Evaluation, problems: Problems?) {
        var gaps: [Gap] = []
        // What a node behind --connect serves is not stored, or the next run that sends alerts would report a change.
        let isTrial = !loaded.options.connect.isEmpty && !loaded.config.channels.isEmpty
        let outcome = (isTrial ? loaded.state.dryRun : loaded.state).withStateFile(gaps: &gaps, round.remember(in:))
        let evaluation = (outcome?.evaluation ?? round.evaluateAlone()).amended(
            since: outcome?.changes.since ?? [:], open: outcome?.unseen ?? [], gaps: gaps)
        return (evaluation, outcome?.problems)
    }

    /// Nobody is woken for one lost packet: what failed is probed once more.
    private func confirmed(_ seen: [EndpointEvidence], in catalog: ReleaseCatalog, also addresses: [HostPort: [String]])
        async throws -> [EndpointEvidence]
    {
        let doubtful = seen.filter { $0.needsConfirming(in: catalog) }.map(\.endpoint)
        guard !doubtful.isEmpty else { return seen }
        await rest(seconds: 1)
        let second = Dictionary(
            uniqueKeysWithValues: try await Observer.survey(doubtful, with: loaded, also: addresses).map {
                ($0.endpoint.name, $0)
            })
        return seen.map { second[$0.endpoint.name] ?? $0 }
    }
}

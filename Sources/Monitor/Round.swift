import Alerting
import Checks
import Config
import FoundationEssentials
import Loading
import Model
import State
import Support
import Verdicts

/// What one run has seen, on its way to being tracked and committed. A timer and a hook make one round, and the daemon
/// many.
package struct Round: Sendable {
    package enum Input: Sendable {
        /// It is compared with what the state file remembers.
        case survey(Survey)
        /// The daemon's look at the apps.
        case apps(searched: [EndpointEvidence], gaps: [Gap])
        /// With the name of the renewed files.
        case hook(Evaluation, files: String)
        case admission(AdmissionOutcome)
        case news(News)
    }

    /// What a round must know before it looks at anything.
    package struct Start: Sendable {
        /// Nil stands for the moment of the commit.
        var clock: Int?
        /// The addresses at which each endpoint has open problems.
        package var faultyAddresses: [HostPort: [String]] = [:]

        /// For a round whose evidence is as new as its commit.
        package static let atCommit: Start = Start()

        private init() {}

        package init(_ problems: Problems, endpoints: [Endpoint]) {
            clock = problems.clock
            let troubled = Set(problems.scopes)
            for endpoint in endpoints where !troubled.isEmpty && troubled.contains(.endpoint(endpoint.name.description))
            {
                let addresses = problems.faultyAddresses(of: endpoint, at: Date())
                if !addresses.isEmpty { faultyAddresses[endpoint.name] = addresses }
            }
        }
    }

    package struct Outcome: Sendable {
        package let evaluation: Evaluation
        package var changes: ProblemChanges = ProblemChanges()
        /// The open problems that no probe shows.
        package var unseen: [Finding] = []
        /// As a look at everything has left them. Nil if the state file could not be used.
        package var problems: Problems?
        /// What is wrong with the state file.
        package var trouble: Gap?
        /// The channels that have left the config with alerts unsent.
        package var stranded: [String] = []

        package init(evaluation: Evaluation, trouble: Gap? = nil) {
            self.evaluation = evaluation
            self.trouble = trouble
        }
    }

    private let input: Input
    private let catalog: ReleaseCatalog
    private let config: Config
    private let start: Start
    private let time: Date
    /// False if it queues only the news of the scopes that it looked at, and lists no unseen problems.
    package var reviewsAll: Bool = true
    /// False if its evidence can show a problem, but not the absence of one.
    package var mayEndProblems: Bool = true

    package init(_ input: Input, catalog: ReleaseCatalog, config: Config, start: Start, at time: Date) {
        self.input = input
        self.catalog = catalog
        self.config = config
        self.start = start
        self.time = time
    }

    /// With no state, so nothing is compared with the past.
    package func evaluateAlone() -> Evaluation {
        switch input {
        case .survey(let survey): evaluate(survey, catalog: catalog, at: time)
        case .apps(let searched, let gaps): evaluate(appsOf: catalog, searched: searched, gaps: gaps, at: time)
        case .hook(let evaluation, _): evaluation
        case .admission(let outcome): evaluate(.admission(outcome, acknowledged: [:]), catalog: catalog, at: time)
        case .news(let news): evaluate(news, catalog: catalog, at: time)
        }
    }

    private var extent: Survey.Extent? { if case .survey(let survey) = input { survey.extent } else { nil } }
    private var isOfHook: Bool { if case .hook = input { true } else { false } }
    /// It has looked at the whole config, and so shows what is no longer watched.
    private var readsConfig: Bool { if case .apps = input { true } else { extent == .everything } }

    /// Opens and ends problems, and queues the alerts that follow. It blocks.
    package func commit(to store: FallbackStore, queues: [AlertQueue]) throws(InputError) -> Outcome {
        try store.update(reportsTrouble: true) { transaction, problems throws(InputError) in
            let now = Date()
            let stranded = ChannelMatching.adopt(queues, in: &problems, at: now)
            let lowest = queues.map(\.filter.minSeverity).reduce(.warning, min)
            var (outcome, scopes) = try track(
                in: &problems, state: transaction.state, knowsPast: transaction.knowsPast, lowest: lowest)
            track(.stateFile, gaps: [transaction.trouble].compactMap(\.self), in: &problems, at: now)
            if reviewsAll, !queues.isEmpty {
                let failing = queues.compactMap { queue in
                    Outbox(queue).trouble(in: problems, at: now).map { Gap(.channelFails(name: queue.name, how: $0)) }
                }
                track(.channels, gaps: failing, in: &problems, at: now)
            }
            outcome.unseen = unseen(in: problems) + outcome.changes.hidden
            scopes = reviewsAll ? problems.scopes : (scopes + [.stateFile]).distinct
            let queueing = Queueing(queues, silences: transaction.silences, at: now)
            queueing.queue(scopes, in: &problems)
            if reviewsAll { queueing.forgetEnded(in: &problems, interval: config.daemon.interval) }
            outcome.trouble = transaction.trouble
            outcome.stranded = stranded
            if extent == .everything { outcome.problems = problems }
            return outcome
        }
    }

    /// Stores what the endpoints serve, and leaves the problems to the rounds that send alerts. Call it in a
    /// transaction.
    func remember(in state: StateFile) throws(InputError) -> Outcome {
        var problems = try state.problems()
        let tracked = Set(problems.all.filter(\.isOpen).map(\.id))
        var outcome = try track(in: &problems, state: state, knowsPast: true, lowest: .warning, keepingOpen: tracked)
            .outcome
        outcome.unseen = unseen(in: problems) + outcome.changes.hidden
        outcome.problems = problems
        return outcome
    }

    private func unseen(in problems: Problems) -> [Finding] {
        guard case .survey(let survey) = input, survey.extent != .batch else { return [] }
        return UnseenProblems.findings(
            in: problems, hosts: survey.extent == .namedHosts ? Set(survey.endpoints.map(\.endpoint.host.name)) : nil)
    }

    /// The gaps of pinwatch's own parts are as of this moment.
    private func track(_ scope: Scope, gaps: [Gap], in problems: inout Problems, at now: Date) {
        guard !gaps.isEmpty || !problems.ids(in: scope).isEmpty else { return }
        let evaluation = evaluate(.trouble(gaps), catalog: catalog, at: now)
        _ = Tracker.track(
            [.of(scope, evaluation)], in: &problems, startClock: problems.nextClock, interval: config.daemon.interval,
            at: now)
    }

    /// The changes in `keepingOpen` are not closed, even if they have been undone.
    private func track(
        in problems: inout Problems, state: StateFile, knowsPast: Bool, lowest: Severity, keepingOpen: Set<String> = []
    )
        throws(InputError) -> (outcome: Outcome, scopes: [Scope])
    {
        let startClock = start.clock ?? problems.nextClock
        let evaluation = problems.keepingIDs(
            in: try self.evaluation(remembering: state, problems: problems, startClock: startClock))
        try state.storeDrift(of: evaluation, keepingOpen: keepingOpen)
        if extent == .everything || extent == .namedHosts { try state.advanceProbeTurn() }
        try state.recordConditions(
            of: evaluation, interval: extent == .everything || extent == .batch ? config.daemon.interval : nil)
        // While some pins are not known, a host may have left the list only because of that.
        if readsConfig, !catalog.releases.contains(where: \.hasUnknownPins),
            !config.isEmpty
        {
            try state.recordSettings(of: catalog, at: time)
        }
        let updates = updates(from: evaluation, knowsPast: knowsPast, scopes: problems.scopes)
        var outcome = Outcome(evaluation: evaluation)
        outcome.changes = Tracker.track(
            updates, in: &problems, startClock: startClock, lowest: lowest, interval: config.daemon.interval,
            at: isOfHook ? Date() : time)
        try state.recordHolds(onMachines: evaluation)
        try state.recordPeriods(onMachines: evaluation)
        // A denial is recorded once, however often it is retried.
        if case .admission(let admission) = input, admission.action != .denied || !outcome.changes.started.isEmpty {
            try DecisionRecord(admission, at: time).store(in: state)
        }
        return (outcome, updates.map(\.scope))
    }

    /// Compares the chains with those that `state` remembers, or records what the hook decided.
    private func evaluation(remembering state: StateFile, problems: Problems, startClock: Int) throws(InputError)
        -> Evaluation
    {
        switch input {
        case .survey(var survey):
            survey.acknowledged = UnseenProblems.acknowledgements(in: problems)
            survey.histories = try state.histories(of: survey.endpoints.map(\.endpoint.name))
            for name in survey.histories.keys where problems.hasNews(of: .endpoint(name.description), since: startClock)
            {
                survey.histories[name]?.isLookOutdated = true
            }
            return evaluate(survey, catalog: catalog, at: time)
        case .admission(let outcome):
            return evaluate(
                .admission(outcome, acknowledged: UnseenProblems.acknowledgements(in: problems)), catalog: catalog,
                at: time
            )
        case .hook(let evaluation, _):
            let actions = evaluation.candidates.compactMap(\.candidate.outcome?.decision.action.rawValue)
            try DecisionRecord(.hook, codes: actions, evaluation: evaluation).store(in: state)
            return evaluation
        case .apps, .news:
            return evaluateAlone()
        }
    }

    private func updates(from evaluation: Evaluation, knowsPast: Bool, scopes: [Scope]) -> [ScopeUpdate] {
        if case .hook(_, let files) = input {
            return ScopeUpdate.ofHook(evaluation, files: files).map { mayEndProblems ? $0 : $0.endingNothing }
        }
        if case .admission(let outcome) = input { return ScopeUpdate.of(outcome, evaluation) }
        var updates = ScopeUpdate.all(in: evaluation, knowsChanges: knowsPast)
        guard mayEndProblems else { return updates.map(\.endingNothing) }
        if config.machines == nil ? readsConfig : evaluation.machines != nil && extent != .namedHosts {
            let lastSeen = Set(updates.map(\.scope))
            let isWhole = evaluation.machines?.failure == nil && evaluation.machines?.memoryFailure == nil
            let gone = isWhole ? scopes.filter { $0.isOfMachines && !lastSeen.contains($0) } : []
            updates += gone.map { .unwatching($0, catalog: catalog) }
        }
        guard readsConfig else { return updates }
        let removed = scopes.filter { scope in
            if case .feed(let position) = scope {
                position >= config.feeds.count
            } else {
                scope == .failureReports && config.reports == nil
            }
        }
        return updates + ScopeUpdate.unwatching(among: scopes, catalog: catalog)
            + removed.map { .unwatching($0, catalog: catalog) }
    }
}

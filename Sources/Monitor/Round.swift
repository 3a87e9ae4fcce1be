import Alerting
import Config
import FoundationEssentials
import Loading
import Model
import Rules
import State
import Support
import Verdicts

/// Evidence on its way to being evaluated, tracked and committed. A timer and a hook make one round, and the daemon
/// many.
package struct Round: Sendable {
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
        /// What is wrong with the state file.
        package var trouble: Gap?
        /// The channels that have left the config with alerts unsent.
        package var stranded: [String] = []

        package init(evaluation: Evaluation, trouble: Gap? = nil) {
            self.evaluation = evaluation
            self.trouble = trouble
        }
    }

    private let evidence: Evidence
    private let fleet: Fleet
    private let config: Config
    private let purpose: Purpose
    private let start: Start
    private let time: Date
    /// For the hook: the name of the renewed files.
    var renewedFiles: String = ""
    /// False if it queues only the news of the scopes that it looked at, and lists no unseen problems.
    package var reviewsAll: Bool = true
    /// False if its evidence can show a problem, but not the absence of one.
    package var mayEndProblems: Bool = true

    package init(_ evidence: Evidence, fleet: Fleet, config: Config, purpose: Purpose, start: Start, at time: Date) {
        self.evidence = evidence
        self.fleet = fleet
        self.config = config
        self.purpose = purpose
        self.start = start
        self.time = time
    }

    /// With no state, so nothing is compared with the past.
    package func evaluateAlone() -> Evaluation { Rules.evaluate(evidence, fleet: fleet, purpose: purpose, at: time) }

    /// Opens and ends problems, and queues the alerts that follow. It blocks.
    package func commit(to store: FailoverStore, queues: [AlertQueue]) throws(InputError) -> Outcome {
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
            outcome.unseen = unseen(in: problems)
            scopes = reviewsAll ? problems.scopes : (scopes + [.stateFile]).distinct
            let queueing = Queueing(queues, silences: try transaction.state.silences(at: now), at: now)
            queueing.queue(scopes, in: &problems)
            if reviewsAll { queueing.forgetEnded(in: &problems, interval: config.daemon.interval) }
            outcome.trouble = transaction.trouble
            outcome.stranded = stranded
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
        outcome.unseen = unseen(in: problems)
        return outcome
    }

    private func unseen(in problems: Problems) -> [Finding] {
        guard reviewsAll, purpose != .hook else { return [] }
        return UnseenProblems.findings(
            in: problems, hosts: purpose == .checkHosts ? Set(evidence.endpoints.map(\.endpoint.host.name)) : nil)
    }

    /// The gaps of pinwatch's own parts are as of this moment.
    private func track(_ scope: Scope, gaps: [Gap], in problems: inout Problems, at now: Date) {
        guard !gaps.isEmpty || !problems.ids(in: scope).isEmpty else { return }
        let bare = Fleet(releases: [], settings: fleet.settings.onlyWaiversAndOwners)
        let evaluation = Rules.evaluate(Evidence(gaps: gaps), fleet: bare, purpose: .gaps, at: now)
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
        let evaluation = try evaluate(remembering: state, problems: problems, startClock: startClock)
        try state.storeDrift(of: evaluation, keepingOpen: keepingOpen)
        if purpose == .checkAll || purpose == .checkHosts { try state.advanceProbeTurn() }
        try state.recordConditions(
            of: evaluation, interval: purpose == .checkAll || purpose == .daemonRound ? config.daemon.interval : nil)
        // While some pins are not known, a host may have left the list only because of that.
        if purpose == .checkAll || purpose == .daemonReview, !fleet.releases.contains(where: \.hasUnknownPins),
            !config.isEmpty
        {
            try state.recordSettings(of: fleet, at: time)
        }
        let updates = updates(from: evaluation, knowsPast: knowsPast, scopes: problems.scopes)
        var outcome = Outcome(evaluation: evaluation)
        outcome.changes = Tracker.track(
            updates, in: &problems, startClock: startClock, lowest: lowest, interval: config.daemon.interval,
            at: purpose == .hook ? Date() : time)
        try state.recordHolds(onMachines: evaluation)
        try state.recordPeriods(onMachines: evaluation)
        // A denial is recorded once, however often it is retried.
        if let admission = evidence.admission, admission.action != .denied || !outcome.changes.started.isEmpty {
            try DecisionRecord(admission, at: time).store(in: state)
        }
        return (outcome, updates.map(\.scope))
    }

    /// Compares the chains with those that `state` remembers, or records what the hook decided.
    private func evaluate(remembering state: StateFile, problems: Problems, startClock: Int) throws(InputError)
        -> Evaluation
    {
        guard purpose != .hook else {
            let evaluation = evaluateAlone()
            let actions = evidence.candidates.compactMap(\.outcome?.decision.action.rawValue)
            try DecisionRecord(.hook, codes: actions, evaluation: evaluation).store(in: state)
            return evaluation
        }
        var whole = evidence
        whole.acknowledged = UnseenProblems.acknowledgements(in: problems)
        whole.histories = try state.histories(of: evidence.endpoints.map(\.endpoint.name))
        for name in whole.histories.keys where problems.hasNews(of: .endpoint(name.description), since: startClock) {
            whole.histories[name]?.isLookOutdated = true
        }
        return Rules.evaluate(whole, fleet: fleet, purpose: purpose, at: time)
    }

    private func updates(from evaluation: Evaluation, knowsPast: Bool, scopes: [Scope]) -> [ScopeUpdate] {
        guard purpose != .hook else { return ScopeUpdate.ofHook(evaluation, files: renewedFiles) }
        if let admission = evidence.admission { return ScopeUpdate.of(admission, evaluation) }
        var updates = ScopeUpdate.all(in: evaluation, knowsChanges: knowsPast)
        guard mayEndProblems else { return updates.map(\.endingNothing) }
        if purpose == .checkAll || purpose == .machines || purpose == .daemonReview && config.machines == nil {
            let heard = Set(updates.map(\.scope))
            let gone = evidence.machines?.failure == nil ? scopes.filter { $0.isOfMachines && !heard.contains($0) } : []
            updates += gone.map { .unwatching($0, fleet: fleet) }
        }
        guard purpose == .checkAll || purpose == .daemonReview else { return updates }
        let removed = scopes.filter { scope in
            if case .feed(let position) = scope {
                position >= config.feeds.count
            } else {
                scope == .failureReports && config.reports == nil
            }
        }
        return updates + ScopeUpdate.unwatching(among: scopes, fleet: fleet)
            + removed.map { .unwatching($0, fleet: fleet) }
    }
}

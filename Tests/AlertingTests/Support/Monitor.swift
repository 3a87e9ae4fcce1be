import Alerting
import Checks
import Fixtures
import FoundationEssentials
import Model
import Support
import Verdicts

/// What a round does, with values in place of the state file.
struct Monitor {
    var problems = Problems()
    var queues = [Monitor.webhook(), Monitor.pager]
    var time = now
    private var histories: [HostPort: EndpointHistory] = [:]

    static let pager: AlertQueue = {
        var queue = AlertQueue(AlertFilter(channel: "pager"), type: "pagerduty")
        queue.keepsIncidents = true
        queue.destination = "pager"
        return queue
    }()

    static func webhook(named name: String = "webhook") -> AlertQueue {
        var queue = AlertQueue(AlertFilter(channel: name), type: "webhook")
        queue.destination = "webhook"
        return queue
    }

    var open: [Problem] { problems.all.filter(\.isOpen) }

    var silences: [Silence] = []

    /// `startClock` is that of a run which looked some time ago.
    @discardableResult
    mutating func check(
        _ seen: [EndpointEvidence], with catalog: ReleaseCatalog, extent: Survey.Extent = .everything,
        startClock: Int? = nil
    ) -> ProblemChanges {
        let start = startClock ?? problems.clock
        var evidence = Survey(extent, endpoints: seen)
        for name in seen.map(\.endpoint.name) {
            evidence.histories[name] = histories[name] ?? EndpointHistory(memory: ChainMemory(), openChanges: [])
            evidence.histories[name]?.isLookOutdated = problems.hasNews(of: .endpoint(name.description), since: start)
        }
        let evaluation = evaluate(evidence, catalog: catalog, at: time)
        for (name, drift) in evaluation.drifts {
            let history = evidence.histories[name]!
            let kept = history.openChanges.filter { change in !drift.undone.contains { $0.id == change.id } }
            histories[name] = EndpointHistory(
                memory: drift.memory ?? history.memory, openChanges: kept + drift.news.filter { $0.severity > .info })
        }
        let unwatched = extent == .everything ? ScopeUpdate.unwatching(among: problems.scopes, catalog: catalog) : []
        return commit(ScopeUpdate.all(in: evaluation) + unwatched, startClock: start)
    }

    /// The hook is given `new` in place of `old`, and does what it should.
    mutating func hook(
        _ new: Chain, replacing old: Chain, at endpoint: Endpoint = endpoint, with catalog: ReleaseCatalog
    ) {
        var candidate = Candidate(new, for: [endpoint], replacing: old)
        var decision = HookDecision(name: new.leaf.label, key: new.leaf.pin, keepsKey: nil, folder: "tls")
        let isSafe = review(.renewal([candidate]), catalog: catalog, at: time).decision
            .isSafe
        decision.action = isSafe ? .installed : .heldBack
        candidate.outcome = HookOutcome(decision, client: "certbot")
        let evaluation = review(.renewal([candidate]), catalog: catalog, at: time).evaluation
        commit(ScopeUpdate.ofHook(evaluation, files: endpoint.host.name), startClock: problems.clock)
    }

    /// Delivers all that waits for one queue.
    mutating func drain(_ queue: AlertQueue = Monitor.webhook()) -> [Alert] {
        var sent: [Alert] = []
        while let alert = Outbox(queue).next(in: problems) {
            sent.append(alert)
            Outbox(queue).markDelivered(alert, in: &problems, at: time)
            problems.advanceClock()
        }
        return sent
    }

    /// Keeps only what the state file would.
    mutating func restart() {
        func stored<Value: Codable>(_ value: Value) -> Value {
            try! JSONDecoder().decode(Value.self, from: JSONEncoder().encode(value))
        }
        problems = Problems(stored(Array(problems.all)), channels: stored(problems.channels), clock: problems.clock)
    }

    @discardableResult
    private mutating func commit(_ updates: [ScopeUpdate], startClock: Int) -> ProblemChanges {
        _ = ChannelMatching.adopt(queues, in: &problems, at: time)
        let changes = Tracker.track(updates, in: &problems, startClock: startClock, interval: 300, at: time)
        let queueing = Queueing(queues, silences: silences, at: time)
        queueing.queue(problems.scopes, in: &problems)
        queueing.forgetEnded(in: &problems, interval: 300)
        problems.advanceClock()
        return changes
    }
}

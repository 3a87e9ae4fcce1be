import Alerting
import Checks
import Fixtures
import FoundationEssentials
import Model
import Support
import Testing
import Verdicts

/// Random histories of servers, files, configs, runs and receivers, each held against what really happened.
struct HistoryModelTests {
    static let batches = 8
    static let historiesInBatch = 250

    @Test(arguments: 0..<batches)
    func everyChannelsLastWordIsTrueAndEveryOutagePages(batch: Int) {
        var outages = 0
        for seed in 0..<HistoryModelTests.historiesInBatch {
            var history = History(seed: batch * HistoryModelTests.historiesInBatch + seed)
            history.play()
            outages += history.outages
            guard let fault = history.faults.first else { continue }
            Issue.record("\(fault), after: \(history.log.joined(separator: "; "))")
            return
        }
        #expect(outages > HistoryModelTests.historiesInBatch / 2)
    }
}

private struct History {
    /// A run that has looked, and has yet to commit.
    struct SlowRun {
        let seen: [EndpointEvidence]
        let catalog: ReleaseCatalog
        let clock: Int
    }

    private(set) var faults: [String] = []
    private(set) var log: [String]
    private(set) var outages = 0
    private var random: SeededRandom
    private var world = World()
    private var monitor = Monitor()
    private var webhook = WebhookReceiver()
    private var pager = PagerReceiver()
    private var slowRun: SlowRun?
    /// How many messages each receiver takes in one run.
    private var allowances = [Int.max, Int.max]
    /// The nodes that a check has seen lock users out, and that have done so ever since.
    private var seenOut: [Set<Int>] = World.hosts.map { _ in [] }
    /// The step at which each host's latest outage began.
    private var began: [String: Int] = [:]

    init(seed: Int) {
        random = SeededRandom(state: UInt64(seed))
        log = ["seed \(seed)"]
    }

    mutating func play() {
        for _ in 0..<Int.random(in: 3...9, using: &random) {
            for _ in 0..<Int.random(in: 1...2, using: &random) { changeSomething() }
            runSomething()
            monitor.time += Int.random(in: 0..<10, using: &random) == 0 ? 2 * .hour : 300
        }
        settle()
    }

    private mutating func changeSomething() {
        let site = world.sites.indices.randomElement(using: &random)!
        let node = Int.random(in: 0..<3, using: &random) / 2
        let key = World.Key.allCases.randomElement(using: &random)!
        switch Int.random(in: 0..<20, using: &random) {
        case 0..<9:
            log.append("node \(site).\(node) serves \(key)")
            world.sites[site].nodes[node].key = key
        case 9:
            log.append("node \(site).\(node) goes down or up")
            world.sites[site].nodes[node].isUp.toggle()
        case 10, 11:
            log.append("DNS of \(site) swaps its nodes")
            for node in 0..<2 { world.sites[site].nodes[node].isInDNS.toggle() }
        case 12:
            log.append("node \(site).1 joins or leaves DNS")
            world.sites[site].nodes[1].isInDNS.toggle()
        case 13:
            log.append("the app's file breaks or is mended")
            world.isAppFileBroken.toggle()
        case 14:
            log.append("the waiver of \(site) comes or goes")
            world.sites[site].isWaived.toggle()
        case 15:
            log.append("the watch of \(site) stops or starts")
            world.sites[site].isWatched.toggle()
        case 16:
            log.append("the webhook is renamed")
            monitor.queues[0] = Monitor.webhook(named: "webhook \(log.count)")
        default:
            allowances = allowances.map { _ in [0, 0, 1, .max].randomElement(using: &random)! }
            log.append("the receivers take \(allowances.map { min($0, 99) })")
        }
        for site in world.sites.indices {
            let own = world.sites[site]
            seenOut[site] = seenOut[site].filter { own.nodes[$0].locksOut && own.isWatched && !own.isWaived }
        }
    }

    private mutating func runSomething() {
        let site = world.sites.indices.randomElement(using: &random)!
        var isKilled = false
        switch Int.random(in: 0..<12, using: &random) {
        case 0, 1:
            log.append("a slow run looks")
            slowRun = SlowRun(
                seen: world.look(knowing: monitor.problems, at: monitor.time), catalog: world.loaded,
                clock: monitor.problems.clock)
            return
        case 2 where world.sites[site].isWatched:
            let node = Int.random(in: 0..<2, using: &random)
            log.append("a check of node \(site).\(node) alone")
            commit([world.look(atOnly: node, of: site, at: monitor.time)], with: world.loaded, extent: .namedHosts)
        case 3:
            let key = World.Key.allCases.randomElement(using: &random)!
            log.append("the hook of \(site) is given \(key)")
            monitor.hook(
                World.served(key, at: site), replacing: World.served(.current, at: site), at: world.endpoint(site),
                with: world.loaded)
        case 4:
            log.append("a check that is killed after its first message")
            check()
            isKilled = true
        default:
            log.append("a check")
            check()
        }
        deliver(isKilled: isKilled)
        guard let run = slowRun, Bool.random(using: &random) else { return }
        log.append("the slow run commits")
        slowRun = nil
        commit(run.seen, with: run.catalog, startClock: run.clock)
        deliver()
    }

    private mutating func check() {
        let seen = world.look(knowing: monitor.problems, at: monitor.time)
        commit(seen, with: world.loaded)
        for site in world.sites.indices where !world.isAppFileBroken && !world.sites[site].isWaived {
            let addresses = seen.filter { $0.endpoint.host.name == World.hosts[site] }.flatMap(\.observations).map(
                \.address)
            seenOut[site].formUnion(
                (0..<2).filter { addresses.contains(World.address(of: $0)) && world.sites[site].nodes[$0].locksOut })
        }
    }

    private mutating func commit(
        _ seen: [EndpointEvidence], with catalog: ReleaseCatalog, extent: Survey.Extent = .everything,
        startClock: Int? = nil
    ) {
        let before = hostsOut
        let changes = monitor.check(seen, with: catalog, extent: extent, startClock: startClock)
        for host in hostsOut.subtracting(before) {
            began[host] = log.count
            outages += 1
        }
        for (finding, ending) in changes.ended where finding.state == .outage && ending == .recovered {
            let site = World.hosts.firstIndex(of: finding.host!)!
            require(seenOut[site].isEmpty || hostsOut.contains(finding.host!), "site \(site) is said to have recovered")
        }
    }

    private var hostsOut: Set<String> { Set(monitor.open.filter { $0.state == .outage }.compactMap(\.finding.host)) }

    /// A killed run's message arrives, and is not marked as told.
    private mutating func deliver(isKilled: Bool = false) {
        for (index, queue) in monitor.queues.enumerated() {
            let outbox = Outbox(queue)
            var sent = 0
            while let alert = outbox.next(in: monitor.problems) {
                guard sent < allowances[index] else {
                    outbox.markFailed(in: &monitor.problems, at: monitor.time)
                    break
                }
                let part = queue.keepsIncidents ? alert.keeping(alert.entries.grouped(by: \.incidents)[0]) : alert
                if queue.keepsIncidents { pager.take(part, at: log.count) } else { webhook.take(part, at: log.count) }
                if isKilled { break }
                outbox.markDelivered(part, in: &monitor.problems, at: monitor.time)
                monitor.problems.advanceClock()
                sent += 1
                guard require(sent <= (queue.keepsIncidents ? 24 : 10), "\(queue.name) is sent a replay") else {
                    return
                }
            }
            monitor.problems.advanceClock()
            if !outbox.hasWaiting(in: monitor.problems) { requireOutagesTold(toPager: queue.keepsIncidents) }
        }
        if isKilled { monitor.restart() }
    }

    private mutating func requireOutagesTold(toPager: Bool) {
        for (site, host) in World.hosts.enumerated() where !seenOut[site].isEmpty {
            if toPager {
                require(
                    pager.open.values.contains { $0.hostsOut.contains(host) }, "\(host) is out, with no open incident")
            } else {
                require(
                    webhook.lastWord[host] == .firing && webhook.outages.values.contains(host),
                    "\(host) is out, and the last word is not")
            }
        }
        for (host, step) in began {
            require(
                (toPager ? pager.paged : webhook.told)[host] ?? 0 >= step,
                "the outage of \(host) at step \(step) woke nobody")
        }
        require(
            pager.open.values.allSatisfy { $0.states.count == 1 || $0.states.min()! > .held },
            "an outage or a hold shares an incident")
    }

    /// The receivers come back, and then everything is mended, each for long enough to be seen.
    private mutating func settle() {
        allowances = [.max, .max]
        log.append("the receivers are back")
        check()
        deliver()
        log.append("all is mended")
        let waivers = world.sites.map(\.isWaived)
        world = World()
        for site in world.sites.indices {
            world.sites[site].isWaived = waivers[site]
            world.sites[site].nodes[1].isUp = Bool.random(using: &random)
            seenOut[site] = []
        }
        for _ in 0..<2 {
            monitor.time += 2 * .hour
            check()
            deliver()
        }
        require(webhook.outages.isEmpty, "the webhook is left with an outage")
        require(pager.open.values.allSatisfy(\.hostsOut.isEmpty), "the pager is left with an outage")
        for problem in monitor.open {
            // Only a person can accept these.
            require(problem.scope.isHook || problem.finding.change != nil, "\(problem.finding.code) is left open")
            _ = UnseenProblems.acknowledge(problem.id, reason: "seen", in: &monitor.problems, at: monitor.time)
        }
        deliver()
        require(webhook.open.isEmpty, "the webhook is left with a finding")
        require(pager.open.isEmpty, "the pager is left with an incident")
    }

    @discardableResult
    private mutating func require(_ holds: Bool, _ fault: @autoclosure () -> String) -> Bool {
        if !holds { faults.append("at step \(log.count), " + fault()) }
        return holds
    }
}

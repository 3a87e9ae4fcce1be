import Alerting
import Checks
import Fixtures
import FoundationEssentials
import Model
import Support
import Testing
import Verdicts
import Wording

struct TrackerTests {
    var monitor = Monitor()
    var world = World()

    /// The lockout messages that one more check gives the webhook.
    mutating func run(after wait: Double = 300) -> [String] {
        monitor.time += wait
        monitor.check(world.look(knowing: monitor.problems, at: monitor.time), with: world.loaded)
        return monitor.drain().filter { $0.findings.contains { $0.code == .lockout } }.map {
            $0.ending?.rawValue ?? "firing"
        }
    }

    mutating func serve(_ key: World.Key, at site: Int = 0) -> [String] {
        world.sites[site].nodes[0].key = key
        return run()
    }

    mutating func pages() -> Set<String> {
        Set(monitor.drain(Monitor.pager).filter { $0.kind == .firing }.flatMap(\.entries).flatMap(\.incidents))
    }

    @Test mutating func aSecondWrongKeyUpdatesTheProblemAndItsEndNamesBoth() {
        #expect(serve(.wrong) == ["firing"])
        let since = monitor.open.first?.finding.since
        #expect(serve(.worse) == ["firing"])
        #expect(monitor.open.map(\.finding.since) == [since])
        world = World()
        monitor.check(world.look(knowing: monitor.problems, at: monitor.time), with: world.loaded)
        #expect(Set(monitor.drain().flatMap(\.findings).filter { $0.code == .lockout }.map(\.id)).count == 2)
    }

    @Test mutating func aReturnToThePinnedKeyLeavesNothingOpen() {
        #expect(serve(.current) + serve(.wrong) + serve(.current) == ["firing", "recovered"])
        #expect(monitor.open.isEmpty)
    }

    @Test mutating func aNodeThatLeftEndsAsUnwatchedAfterAnHour() {
        _ = serve(.wrong)
        world.sites[0].nodes = [World.Node(key: .wrong, isInDNS: false), World.Node()]
        #expect(run() == [])
        world.sites[0].nodes[0].isUp = false
        #expect(run() == [])
        #expect(run(after: .hour) == ["unwatched"])
    }

    @Test mutating func aNodeThatLeftDNSAndStillRefusesUsersStaysOpen() {
        _ = serve(.wrong)
        world.sites[0].nodes = [World.Node(key: .wrong, isInDNS: false), World.Node()]
        #expect(run(after: 2 * .hour) + run(after: 2 * .hour) == [])
        for _ in 0..<2 {
            world.sites[0].nodes[0].isUp.toggle()
            #expect(run() == [])
        }
    }

    @Test mutating func aWaiverAndWatchFalseHaveTheirOwnEndings() {
        _ = serve(.wrong)
        _ = serve(.wrong, at: 1)
        world.sites[0].isWaived = true
        #expect(run().first == "waived")
        world.sites[1].isWatched = false
        #expect(run() == ["unwatched"])
    }

    @Test mutating func aSlowRunsOlderResultEndsNothing() {
        let older = world.look(knowing: monitor.problems, at: monitor.time)
        let clock = monitor.problems.clock
        _ = serve(.wrong)
        #expect(monitor.check(older, with: world.loaded, startClock: clock).ended.isEmpty)
    }

    @Test mutating func flappingIsSaidOnceAndEndsWhenItHasStopped() {
        let told = (0..<15).flatMap { _ in serve(.wrong) + serve(.current) }
        #expect(told == ["firing", "recovered", "firing", "recovered", "firing"])
        #expect((0..<4).flatMap { _ in run() } == ["recovered"])
    }

    @Test mutating func hostsThatBreakTogetherShareAnIncidentAndALaterOneHasItsOwn() {
        _ = run()
        world.sites[0].nodes[0].key = .wrong
        _ = serve(.wrong, at: 1)
        let together = pages()
        #expect(together.count == 1)
        _ = serve(.current, at: 1)
        #expect(monitor.drain(Monitor.pager).flatMap(\.entries).flatMap(\.incidents) == [])
        _ = serve(.wrong, at: 1)
        #expect(pages().subtracting(together).count == 1)
    }

    @Test mutating func aHoldIsOneMessageAndOneIncidentThatNoOutageJoins() {
        monitor.hook(World.served(.wrong, at: 0), replacing: World.served(.current, at: 0), with: world.loaded)
        #expect(monitor.drain().map(\.state) == [.held])
        let hold = pages()
        #expect(hold.count == 1)
        _ = serve(.wrong)
        #expect(pages().subtracting(hold).count == 1)
    }

    @Test mutating func aHoldOutlastsItsCertificateBeingServedAndRolledBack() {
        monitor.hook(World.served(.wrong, at: 0), replacing: World.served(.current, at: 0), with: world.loaded)
        _ = serve(.wrong) + serve(.current)
        #expect(monitor.open.contains { $0.finding.code == .renewalBlocked })
    }

    @Test mutating func moreReleasesLockedOutPageAnew() {
        let both = catalog(
            release("1", source(["current", "backup"]), share: 1),
            release("2", source(["current", "wrong"]), share: 99))
        monitor.check([served(chain(for: "wrong"))], with: both)
        let first = pages()
        monitor.check([served(chain(for: "worse"))], with: both)
        #expect(pages().subtracting(first).count == 1)
    }

    @Test mutating func aMoveToThePinnedBackupKeyEndsAnOutageWithNothingToAcknowledge() {
        #expect(serve(.current) + serve(.wrong) + serve(.backup) == ["firing", "recovered"])
        #expect(monitor.open.isEmpty)
    }

    @Test mutating func anEndByOtherPinsOnFileIsMarkedAsThat() {
        monitor.check([served(chain(for: "wrong"))], with: catalog(soundRelease))
        _ = monitor.drain()
        monitor.check(
            [served(chain(for: "wrong"))], with: catalog(release("1", source(["wrong", "backup"]), share: 100)))
        #expect(monitor.drain().flatMap(\.entries).map(\.isFixedByPins) == [true])
    }

    @Test mutating func rootsGivenForOneRunEndNoInvalidChain() {
        let foreign = served(chain(leaf(key("current"), by: otherIssuer), otherIssuer))
        let own = Roots(certificates: [root], label: "own")
        monitor.check(
            [foreign], with: catalog(release("1", source(["current", "backup"]), roots: own)) { $0.roots = own })
        #expect(monitor.check([foreign], with: catalog(soundRelease) { $0.hasRootsFromFlag = true }).ended.isEmpty)
        #expect(monitor.check([foreign], with: catalog(soundRelease)).ended.map(\.finding.code) == [.invalidChain])
    }

    @Test(arguments: [["state": ["outage"]], ["code": ["invalid-chain"]]])
    func aMassFailureGoesWhereItsFindingsWouldHave(match: [String: [String]]) {
        var filter = AlertFilter(channel: "pager")
        filter.match = match
        #expect(filter.takes(Finding(.massFailure, "All fail.", fix: "")))
    }

    @Test mutating func aRenamedChannelKeepsItsQueue() {
        _ = run()
        _ = serve(.wrong)
        monitor.check(World().look(knowing: monitor.problems, at: monitor.time), with: world.loaded)
        monitor.queues[0] = Monitor.webhook(named: "ops")
        monitor.check(World().look(knowing: monitor.problems, at: monitor.time), with: world.loaded)
        #expect(monitor.drain(monitor.queues[0]).map(\.ending) == [.recovered])
    }

    @Test mutating func aChannelThatWasDownGetsThePresentAndTheOutboxStaysSmall() {
        for turn in 0...200 {
            world.sites[0].nodes[0].key = turn % 2 == 0 ? .wrong : .current
            monitor.time += turn % 10 == 0 ? 2 * .hour : 300
            monitor.check(world.look(knowing: monitor.problems, at: monitor.time), with: world.loaded)
        }
        #expect(monitor.problems.all.count <= 2)
        #expect(monitor.drain().last?.topic == .outage)
    }
}

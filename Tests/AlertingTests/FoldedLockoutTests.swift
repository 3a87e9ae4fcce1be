import Alerting
import Fixtures
import Model
import Rules
import Support
import Testing
import Verdicts

/// In a large fleet, the releases that an endpoint refuses alike are one problem.
struct FoldedLockoutTests {
    let releases = (1...4).map { number in
        release(
            "\(number)",
            source(["current", number == 4 ? "backup" : "spare \(number)"]) { $0.place = Place("app \(number)") },
            share: 25)
    }

    func fleet(_ releases: [Release], isLarge: Bool = true, waivers: [Waiver] = []) -> Fleet {
        var settings = Fleet.Settings(roots: bothRoots)
        settings.waivers = waivers
        settings.endpoints =
            [endpoint] + (0..<(isLarge ? 4000 : 0)).map { Endpoint(HostPort(Host(canonical: "h\($0).test")!)) }
        return Fleet(releases: releases, settings: settings)
    }

    func lockouts(_ monitor: Monitor) -> [[String]] {
        monitor.open.filter { $0.finding.code == .lockout }.map { $0.finding.releases.map(\.version) }.sorted {
            $0.count < $1.count
        }
    }

    @Test(arguments: ["backup", "stranger"]) func programsGetTheFindingsOfASmallFleet(key: String) {
        var waiver = Waiver(code: .lockout, reason: "old")
        waiver.release = "2"
        let found = [true, false].map { isLarge in
            check(served(chain(for: key)), with: fleet(releases, isLarge: isLarge, waivers: [waiver])).findings(
                .lockout
            ).map {
                "\($0.id) \($0.severity) \($0.message) \($0.fix) \($0.place!)"
            }.sorted()
        }
        #expect(found[0] == found[1] && found[0].count >= 3)
    }

    @Test func itEndsOnlyWhenEachReleaseIsSeenToConnect() {
        var monitor = Monitor()
        monitor.check([served(chain(for: "backup"))], with: fleet(releases), purpose: .daemonRound)
        #expect(lockouts(monitor) == [["1", "2", "3"]])
        let ids = monitor.drain()[0].entries.flatMap(\.unfolded).filter(\.isLockout).map(\.finding.id)
        #expect(
            ids
                == check(served(chain(for: "backup")), with: fleet(releases, isLarge: false)).findings(.lockout).map(
                    \.id))

        monitor.restart()
        let unread = [releases[0], releases[1], release("3", unreadableSource, share: 25), releases[3]]
        monitor.check([served(chain(for: "current"))], with: fleet(unread), purpose: .daemonRound)
        #expect(lockouts(monitor) == [["1", "2", "3"]])
        monitor.check([served(chain(for: "current"))], with: fleet(releases), purpose: .daemonRound)
        let end = monitor.drain().first { $0.ending == .recovered }
        #expect(end?.entries.flatMap(\.unfolded).filter(\.isLockout).map(\.finding.id) == ids)
    }

    @Test func oneMoreReleaseIsNewsAndOneThatLeavesIsNoRecovery() {
        var monitor = Monitor()
        monitor.check([served(chain(for: "backup"))], with: fleet(releases), purpose: .daemonRound)
        _ = monitor.drain()
        let more = releases + [release("5", source(["current", "spare 5"]))]
        monitor.check([served(chain(for: "backup"))], with: fleet(more), purpose: .daemonRound)
        #expect(lockouts(monitor) == [["1", "2", "3", "5"]])
        #expect(monitor.drain().map(\.topic) == [.outage])
        let changes = monitor.check([served(chain(for: "current"))], with: fleet(releases), purpose: .daemonRound)
        #expect(changes.ended.filter { $0.finding.code == .lockout }.map(\.ending) == [.unwatched])
    }

    @Test func aLockoutThatShrinksAndGrowsAgainIsNewsEachTime() {
        var monitor = Monitor()
        let apps = fleet(
            (1...4).map { release("\($0)", source(["current", $0 == 4 ? "spare" : "backup"]), share: 25) })
        let told = ["stranger", "backup", "stranger", "backup"].map { key in
            monitor.check([served(chain(for: key))], with: apps, purpose: .daemonRound)
            let entries = monitor.drain().filter { $0.kind == .firing }.flatMap(\.entries)
            return entries.flatMap(\.unfolded).count(where: \.isLockout)
        }
        #expect(told == [4, 1, 4, 1])
    }
}

import Alerting
import Checks
import Fixtures
import Model
import Support
import Testing
import Verdicts
import Wording

/// The releases that an endpoint refuses alike are one problem.
struct GroupedLockoutTests {
    let releases = (1...4).map { number in
        release(
            "\(number)",
            source(["current", number == 4 ? "backup" : "spare \(number)"]) { $0.place = Place("app \(number)") },
            share: 25)
    }

    func catalog(_ releases: [Release], waivers: [Waiver] = []) -> ReleaseCatalog {
        var settings = ReleaseCatalog.Settings(roots: bothRoots)
        settings.waivers = waivers
        settings.endpoints =
            [endpoint]
        return ReleaseCatalog(releases: releases, settings: settings)
    }

    func lockouts(_ monitor: Monitor) -> [[String]] {
        monitor.open.filter { $0.finding.code == .lockout }.map { $0.finding.releases.map(\.version) }.sorted {
            $0.count < $1.count
        }
    }

    @Test(arguments: ["backup", "stranger"]) func programsGetOneFindingForEachRelease(key: String) {
        var waiver = Waiver(code: .lockout, reason: "old")
        waiver.release = "2"
        func lockouts(_ releases: [Release]) -> [String] {
            check(served(chain(for: key)), with: catalog(releases, waivers: [waiver])).findings(.lockout).map {
                "\($0.id) \($0.severity) \($0.message) \($0.fix) \($0.place!)"
            }
        }
        #expect(lockouts(releases).sorted() == releases.flatMap { lockouts([$0]) }.sorted())
        #expect(lockouts(releases).count >= 3)
    }

    /// Waivers that name the releases keep each apart, and cover nothing here.
    var apart: [Waiver] {
        (1...5).map { version in
            var waiver = Waiver(code: .expiring, reason: "apart")
            waiver.release = "\(version)"
            return waiver
        }
    }

    /// What was sent since the last call, for each release.
    func news(_ monitor: inout Monitor) -> [String] {
        monitor.drain().flatMap { alert in
            alert.entries.flatMap(\.perRelease).filter(\.isLockout).map {
                "\($0.finding.release?.version ?? "") \($0.finding.id) \(alert.ending?.rawValue ?? "firing")"
            }
        }.sorted()
    }

    @Test func releasesThatFareAlikeStayOneProblem() {
        var monitor = Monitor()
        for key in ["stranger", "another"] {
            monitor.check([served(chain(for: key))], with: catalog(releases), extent: .batch)
            #expect(lockouts(monitor) == [["1", "2", "3", "4"]])
        }
    }

    @Test func aPartialRecoveryRepeatsNoOutageOfASilencedHost() {
        var monitor = Monitor()
        monitor.check([served(chain(for: "stranger"))], with: catalog(releases), extent: .batch)
        _ = monitor.drain()
        monitor.silences = [Silence(host: "api.test", port: nil)]
        monitor.check([served(chain(for: "backup"))], with: catalog(releases), extent: .batch)
        #expect(monitor.drain().map(\.kind) == [.resolved])
        monitor.silences = []
        monitor.check([served(chain(for: "backup"))], with: catalog(releases), extent: .batch)
        #expect(monitor.drain().contains { $0.topic == .outage })
    }

    @Test func problemsOfSingleReleasesGoOnWithNoNewPage() {
        var monitor = Monitor()
        monitor.check([served(chain(for: "backup"))], with: catalog(releases, waivers: apart), extent: .batch)
        #expect(news(&monitor).count == 3)
        monitor.restart()
        monitor.check([served(chain(for: "backup"))], with: catalog(releases), extent: .batch)
        #expect(news(&monitor) == [])
    }

    @Test(arguments: 1...150) func eachReleaseIsToldOfAsIfItStoodAlone(seed: UInt64) {
        var random = SeededRandom(state: seed)
        var (grouped, single) = (Monitor(), Monitor())
        var now = releases
        var waivers: [Waiver] = []
        var key = "stranger"
        for _ in 1...6 {
            grouped.check([served(chain(for: key))], with: catalog(now, waivers: waivers), extent: .batch)
            single.check([served(chain(for: key))], with: catalog(now, waivers: waivers + apart), extent: .batch)
            #expect(news(&grouped) == news(&single))
            #expect(lockouts(grouped).joined().sorted() == lockouts(single).joined().sorted())
            let index = Int.random(in: now.indices, using: &random)
            let version = now[index].info.version
            switch Int.random(in: 0...7, using: &random) {
            case 0: now[index] = release(version, unreadableSource, share: 25)
            case 1: now[index] = release(version, source(["current", "stranger"]), share: 25)
            case 2: now[index] = release(version, source(["current", "spare"]), status: .retired)
            case 3 where now.count > 1: now.remove(at: index)
            case 4:
                waivers = [Waiver(code: .lockout, reason: "old")]
                waivers[0].release = version
            case 5: grouped.restart()
            default: key = ["current", "backup", "stranger", "spare 2"].randomElement(using: &random)!
            }
        }
    }
}

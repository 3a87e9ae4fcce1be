import Checks
import Fixtures
import Model
import Planning
import Support
import Testing
import Verdicts
import Wording

struct RotationTests {
    let next = Rotation.Target.key(key("next"))

    func rotation(serving name: String = "current", to target: Rotation.Target?, _ catalog: ReleaseCatalog) -> Rotation
    {
        Rotation(of: served(chain(for: name)), others: [], to: target, catalog: catalog, at: now)
    }

    func catalog(oldShare: Double, newStatus: ReleaseInfo.Status = .live) -> ReleaseCatalog {
        Fixtures.catalog(
            release("1", source(["current", "backup"]), share: oldShare, tolerate: 1),
            release("2", source(["current", "next"]), share: 100 - oldShare, status: newStatus, tolerate: 1))
    }

    @Test func itGoesThroughItsSteps() {
        let steps = [
            rotation(to: next, Fixtures.catalog(soundRelease)),
            rotation(to: next, catalog(oldShare: 100, newStatus: .upcoming)),
            rotation(to: next, catalog(oldShare: 20)), rotation(to: next, catalog(oldShare: 0.2)),
            rotation(serving: "next", to: next, catalog(oldShare: 0.2)),
        ]
        #expect(steps.map(\.step) == Rotation.Step.allCases)
        #expect(steps.map(\.isSafe) == [false, false, false, true, true])
    }

    @Test(arguments: [("current", "Do not switch yet."), ("next", "Put the old key back.")])
    func theFixAgreesWithTheDecision(key: String, stop: String) {
        #expect(rotation(serving: key, to: next, catalog(oldShare: 20)).evaluation.findings.map(\.fix) == [stop])
        #expect(
            !rotation(serving: key, to: next, catalog(oldShare: 0.2)).evaluation.findings.contains {
                $0.fix.contains(stop)
            })
    }

    @Test func anExpiredChainForAPinnedKeyIsNotSafe() {
        #expect(
            !rotation(to: .chain(chain(for: "next", days: -90 ... -1), loadErrors: []), catalog(oldShare: 0)).isSafe)
    }

    @Test func aLeakedKeyIsAReasonToSwitchAndNoObstacle() {
        let leaked = Fixtures.catalog(soundRelease) { $0.compromisedKeys = [pin("current")] }
        #expect(rotation(to: .key(key("backup")), leaked).isSafe)
        #expect(!rotation(serving: "backup", to: .key(key("current")), leaked).isSafe)
    }

    @Test func withNoTargetNothingIsSafe() {
        #expect(!rotation(to: nil, catalog(oldShare: 0)).isSafe)
    }
}

struct ForecastTests {
    let current = chain(for: "current")

    @Test(arguments: [(Lineage.NextKey.fresh, Day("2027-03-15")), (.kept(key("current")), nil)])
    func theFirstLockoutIsTheFirstRenewalWithANewKey(nextKey: Lineage.NextKey, day: Day?) {
        let endpoint = JudgedEndpoint(
            served(current, files: files(issued: current, nextKey: nextKey)), catalog: catalog(soundRelease), at: now)
        #expect(Forecast(for: endpoint, from: now).events.first { !$0.lockedOut.isEmpty }?.time.day == day)
    }

    @Test func coverageTellsWhatEachCohortSurvives() {
        let all = catalog(soundRelease, release("2", source(["Root"], level: .ca)))
        let rows = Coverage.all(at: JudgedEndpoint(served(current), catalog: all, at: now)).map { row in
            Coverage.Change.allCases.map { row.outcomes[$0] }
        }
        #expect(
            rows == [
                [.connects, .unknown, .refused, .connects, .connects],
                [.connects, .connects, .connects, .connects, .refused],
            ])
    }
}

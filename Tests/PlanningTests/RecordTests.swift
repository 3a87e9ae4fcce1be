import Checks
import Fixtures
import FoundationEssentials
import Model
import Planning
import Support
import Testing
import Verdicts

/// What the audit makes of a series of looks, ten minutes apart.
struct RecordTests {
    func audit(_ looks: (key: String, tolerate: Double)...) -> Audit {
        var condition = EndpointCondition()
        let entries = looks.enumerated().flatMap { index, look in
            let releases = catalog(
                release("1", source(["current", "spare"]), share: 3, tolerate: look.tolerate),
                release("2", source(["current", "backup"]), share: 97, tolerate: look.tolerate))
            let result = check(served(chain(for: look.key)), with: releases).endpoints[0]
            return condition.see(result, isScheduled: true, at: now + Double(index) * 600)
        }
        return Audit(
            entries, lastLook: nil, holdings: [], catalog: catalog(), since: nil, at: now + Double(looks.count) * 600)
    }

    @Test func anEntryFromAClockThatWasAheadGetsTheTimeOfTheNext() {
        let entries = [now - 600, now + 365 * .day, now - 60].map {
            HistoryEntry(time: $0, kind: .period, code: "outage", endpoint: endpoint.name, message: "")
        }
        #expect(entries.backdated(to: now).map(\.time) == [now - 600, now - 60, now - 60])
    }

    @Test func aLossThatIsToleratedIsNoRecovery() {
        let audit = audit(("backup", 0), ("backup", 5), ("backup", 5), ("current", 5))
        #expect(audit.outages.map(\.ending) == ["waived"])
        #expect(audit.minutes(of: audit.acceptedLosses) == 20)
        #expect(self.audit(("backup", 5)).past.strip(of: endpoint.name, at: now).hasSuffix("-a"))
    }

    @Test func anOutageThatGrowsTellsItsWorst() {
        let outages = audit(("backup", 0), ("stranger", 0), ("backup", 0), ("current", 0)).outages
        #expect(outages.map(\.ending) == ["recovered"])
        #expect(outages[0].summary.contains("(3% of users)") && outages[0].summary.contains("(100% of users)"))
    }

    @Test func aLookAtAChosenAddressEndsNoOutage() {
        var condition = EndpointCondition()
        var redirected = endpoint
        redirected.isRedirected = true
        let looks = [served(chain(for: "new")), served(chain(for: "current"), at: redirected)]
        let entries = looks.flatMap {
            condition.see(check($0, with: catalog(soundRelease)).endpoints[0], isScheduled: false, at: now)
        }
        #expect(entries.filter { $0.kind == .period }.map(\.code) == ["outage"])
    }
}

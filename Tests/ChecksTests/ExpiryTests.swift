import Checks
import Fixtures
import Model
import Support
import Testing

struct ExpiryTests {
    @Test(arguments: [
        (90.0, 4.6, "warning"), (90, 4.4, "critical"), (90, 0.5, "critical"), (398, 7.1, "warning"),
        (398, 6.9, "critical"),
        (6.67, 0.35, "warning"), (6.67, 0.32, "critical"),
    ])
    func itIsCriticalInTheLastTwentiethAndForAtMostAWeek(lifetime: Double, left: Double, severity: String) {
        let result = check(served(chain(for: "current", days: (left - lifetime)...left)), with: catalog(soundRelease))
        #expect(result.findings(.expiring).map(\.severity.rawValue) == [severity])
    }

    @Test func aSoundShortCertificateIsQuiet() {
        #expect(check(served(chain(for: "current", days: -3.4...3.27)), with: catalog(soundRelease)).problems == [])
    }

    @Test func aChainInItsLastDaysCanStillBePutBack() {
        let old = Candidate(chain(for: "current", days: -89...1), for: [endpoint])
        for change in [Change.pair(old), .renewal([old]), .chain(old)] {
            #expect(review(change, catalog: catalog(soundRelease), at: now).decision.name == "safe")
        }
    }
}

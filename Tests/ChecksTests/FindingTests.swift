import Checks
import Fixtures
import FoundationEssentials
import Model
import Support
import Testing
import Wording

@Test func aFindingKeepsItsIDWhenOnlyItsAddressesOrWordsChange() {
    let first = Finding(.lockout, endpoint: HostPort(api), addresses: ["192.0.2.1:443"], subject: "a", "One.", fix: "")
    #expect(first.id == Finding(.lockout, endpoint: HostPort(api), subject: "a", "Two.", fix: "").id)
    #expect(first.id != Finding(.lockout, endpoint: HostPort(api), subject: "b", "One.", fix: "").id)
}

@Test func aFindingIsStoredUnderTheReleasedNames() throws {
    let finding = Finding(.lockout, release: ReleaseInfo(app: "shop", version: "1"), "One.", fix: "").reporting(
        Gap(.noChain))
    let text = String(decoding: try JSONEncoder().encode(finding), as: UTF8.self)
    #expect(text.contains(#""audience""#))
    #expect(!text.contains("gap"))
}

@Test(arguments: [
    Scope.endpoint("api.test:443"), .catalog, .monitor, .failureReports, .feed(2), .hook("api.test:443 EC"),
])
func aScopeComesBackFromItsStoredName(scope: Scope) {
    #expect(Scope(storedName: scope.storedName) == scope)
}

@Test func aWaiverHoldsThroughItsLastDay() {
    var waiver = Waiver(code: .expiring, reason: "known")
    waiver.until = now.day
    let finding = Finding(.expiring, "It expires.", fix: "")
    #expect(waiver.covers(finding, at: now.day.end - 1))
    #expect(!waiver.covers(finding, at: now.day.end))
}

import Fixtures
import FoundationEssentials
import Model
import Support
import Testing
import Verdicts

private func outcome(_ release: Release, on chain: Chain?, at time: Date = now) -> String {
    let result = Cohort(release).verdict(host: api, chain: chain, at: time).result
    return result.reason?.rawValue ?? (result.pinned ? "matched" : "not pinned")
}

@Test(arguments: Client.all.map(\.name))
func everyClientTakesItsPinnedKeyAndNoOther(name: String) throws {
    let client = try #require(Client.all.first { $0.name == name })
    let app = release("1", source(["current", "backup"], client: client, level: .leaf))
    #expect(outcome(app, on: chain(for: "current")) == "matched")
    #expect(outcome(app, on: chain(for: "new")) == "pin-mismatch")
    #expect(outcome(app, on: chain(for: "current", days: -90 ... -1)) == "expired")
    #expect(outcome(app, on: chain(leaf(key("current")))) == "untrusted")
    #expect(outcome(app, on: nil) == "unreachable")
}

@Test func curlLooksAtTheLeafAloneAndAndroidAtThePath() {
    #expect(outcome(release("1", source(["Root"], client: .curl)), on: chain(for: "new")) == "pin-mismatch")
    #expect(outcome(release("1", source(["Root"], client: .android)), on: chain(for: "new")) == "matched")
}

@Test func androidEnforcesItsPinsUntilTheLastTimeZoneReachesTheExpiry() {
    let app = release("1", source(["current"], client: .android) { $0.expires = now.day })
    #expect(outcome(app, on: chain(for: "new"), at: now - 1) == "pin-mismatch")
    #expect(outcome(app, on: chain(for: "new"), at: now) == "not pinned")
}

@Test func allOfAReleasesSourcesMustAccept() {
    #expect(outcome(release("1", source(["current"]), source(["backup"])), on: chain(for: "current")) == "pin-mismatch")
}

@Test(arguments: [sourceWithoutPins, unreadableSource, crashingSource])
func aVerdictIsOpenIfThePinsAreLostOrUnreadable(source: PinSource) {
    #expect(Cohort(release("1", source)).verdict(host: api, chain: chain(for: "new"), at: now).isOpen)
}

@Test func aReleaseThatIsMeantToPinNothingConnects() {
    let unpinned = Release(
        info: soundRelease.info, sources: [sourceWithoutPins], roots: bothRoots, isMeantUnpinned: true)
    #expect(outcome(unpinned, on: chain(for: "new")) == "not pinned")
    #expect(!Cohort(unpinned).verdict(host: api, chain: chain(for: "new"), at: now).isOpen)
}

@Test func unreadableRootsLeaveTrustOpenAndStillShowAnExpiry() {
    let app = release(
        "1", source(["current"]), roots: Roots(unreadable: InputError(file: "roots", "is empty"), label: "roots"))
    #expect(outcome(app, on: chain(for: "current")) == "pins-unreadable")
    #expect(outcome(app, on: chain(for: "current", days: -90 ... -1)) == "expired")
}

@Test func verdictsAreFoundByCohortInAnyOrderOfReleases() {
    let old = release("1", source(["current"]))
    let new = release("2", source(["backup"]))
    for all in [catalog(old, new), catalog(new, old), catalog(old, new).keeping { _ in true }] {
        let verdicts = JudgedEndpoint(served(chain(for: "backup")), catalog: all, at: now).chains[0].verdicts
        #expect(verdicts[Cohort(old)]?.outcome == .refused)
        #expect(verdicts[Cohort(new)]?.outcome == .connects)
        #expect(verdicts[Cohort(soundRelease)] == nil)
    }
}

@Test(arguments: [([0.4, 0.6], 2), ([0.6, 0.6], 0), ([0.1, nil], 0)] as [([Double?], Int)])
func anAppsLossesAreToleratedOnlyTogether(shares: [Double?], accepted: Int) {
    let cohorts = shares.enumerated().map { Cohort(release(String($0), source(["a"]), share: $1, tolerate: 1)) }
    #expect(cohorts.accepted.count == accepted)
}

@Test func theWorstAddressSpeaksForAnEndpoint() {
    let endpoint = JudgedEndpoint(
        served(chain(for: "current"), nil, chain(for: "new")), catalog: catalog(soundRelease), at: now)
    #expect(endpoint.worstVerdicts.map(\.outcome) == [.refused])
}

@Test(arguments: [("EC P-256", Outcome.connects), ("RSA 2048", .refused)])
func aRequestedKeyMustBeOfATypeThatTheAppHashes(type: String, outcome: Outcome) {
    let app = catalog(release("1", source(["current", "backup"], level: .leaf) { $0.keyTypes = [type] }))
    let judged = JudgedEndpoint(served(), catalog: app, at: now)
    #expect(judged.verdict(of: app.cohorts[0], onRequestFor: key("backup"), replacing: nil).outcome == outcome)
}

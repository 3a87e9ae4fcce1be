import Alerting
import Checks
import Fixtures
import FoundationEssentials
import Model
import Support
import Testing
import Verdicts
import Wording

struct ScopeUpdateTests {
    let current = chain(for: "current")
    let wrong = chain(for: "new")
    static let error = InputError(file: "file", "is empty")

    /// The codes of the problems in `before` that `after` ends.
    func ended(_ before: Evaluation, by after: Evaluation) -> [FindingCode] {
        var problems = Problems()
        _ = Tracker.track(ScopeUpdate.all(in: before), in: &problems, startClock: 0, interval: 300, at: now)
        problems.advanceClock()
        return Tracker.track(ScopeUpdate.all(in: after), in: &problems, startClock: 1, interval: 300, at: now).ended
            .map(\.finding.code)
    }

    var lockout: Evaluation { check(served(wrong), with: catalog(soundRelease)) }

    @Test func aLockoutEndsWhenTheSameAddressServesAPinnedKey() {
        #expect(ended(lockout, by: check(served(current), with: catalog(soundRelease))) == [.lockout])
    }

    @Test func aLockoutOutlastsItsServer() {
        #expect(ended(lockout, by: check(served(nil), with: catalog(soundRelease))).isEmpty)
        #expect(ended(lockout, by: check(served(nil, current), with: catalog(soundRelease))).isEmpty)
    }

    @Test func aLockoutOutlastsAChainThatIsRefusedBeforeItsPins() {
        #expect(ended(lockout, by: check(served(chain(leaf(key("new")))), with: catalog(soundRelease))).isEmpty)
    }

    @Test(
        arguments: [unreadableSource, sourceWithoutPins, crashingSource], ["1", "a version that is no longer known"])
    func aLockoutOutlastsItsPins(source: PinSource, version: String) {
        #expect(ended(lockout, by: check(served(wrong), with: catalog(release(version, source)))).isEmpty)
    }

    @Test func oneBrokenAppDoesNotKeepAnothersProblemOpen() {
        #expect(
            ended(lockout, by: check(served(current), with: catalog(soundRelease, release("2", unreadableSource)))) == [
                .lockout
            ])
    }

    @Test func aComingNewKeyOutlastsItsRenewalFile() {
        let before = check(served(current, files: files(issued: current, nextKey: .fresh)), with: catalog(soundRelease))
        var broken = EndpointFiles()
        broken.gaps = [Gap(.unreadable(.renewal, ScopeUpdateTests.error), endpoint: endpoint.name)]
        for later in [broken, files(issued: current, nextKey: .unknown)] {
            #expect(ended(before, by: check(served(current, files: later), with: catalog(soundRelease))).isEmpty)
        }
        let fixed = files(issued: current, nextKey: .kept(key("current")))
        #expect(
            ended(before, by: check(served(current, files: fixed), with: catalog(soundRelease))) == [.renewalWillRekey])
    }

    @Test func aGapEndsOnceItIsClosed() {
        let before = check(served(current), with: catalog(release("1", sourceWithoutPins)))
        #expect(ended(before, by: check(served(current), with: catalog(soundRelease))) == [.pinsMissing])
    }

    @Test func aCheckOfSomeHostsEndsNoProblemOfTheFleet() {
        let before = check(served(current), with: catalog(release("1", sourceWithoutPins)))
        #expect(ended(before, by: check(served(current), with: catalog(soundRelease), extent: .namedHosts)).isEmpty)
    }

    @Test func aHostThatWasWatchedForItsPinsStaysWhileTheyAreLost() {
        let scopes = [Scope.endpoint("pay.test:443")]
        #expect(ScopeUpdate.unwatching(among: scopes, catalog: catalog(soundRelease)).map(\.scope) == scopes)
        #expect(ScopeUpdate.unwatching(among: scopes, catalog: catalog(release("1", sourceWithoutPins))).isEmpty)
    }

    @Test func aGapThatNamesNoHostPassesAnOwnersFilter() {
        var filter = AlertFilter(channel: "pager")
        filter.match = ["owner": ["platform"]]
        #expect(
            check(served(current), with: catalog(release("1", sourceWithoutPins))).findings.map(filter.takes) == [true])
        #expect(lockout.findings.map(filter.takes) == [false])
    }

    @Test func aComingNewKeyOutlastsTheHandshakeForItsCertificate() {
        let rsa = chain(leaf(key("backup", .rsa(bits: 2048))), issuer)
        var both = files(issued: current, nextKey: .kept(key("current")))
        both.lineages += files(issued: rsa, nextKey: .fresh, name: "api.test-rsa").lineages
        both.issued[rsa.leaf] = rsa
        let before = check(served(current, rsa, files: both), with: catalog(soundRelease))
        #expect(!before.findings(.renewalWillRekey).isEmpty)
        let after = check(served(current, nil, files: both), with: catalog(soundRelease))
        #expect(!ended(before, by: after).contains(.renewalWillRekey))
    }

    @Test func aMassFailureDoesNotSpeakForAnExpiredCertificate() {
        let down = (1...9).map { served(nil, at: Endpoint(HostPort(Host(canonical: "h\($0).test")!))) }
        let evidence = Survey(.everything, endpoints: down + [served(chain(for: "current", days: -90...(-1)))])
        let evaluation = evaluate(evidence, catalog: catalog(soundRelease), at: now)
        var problems = Problems()
        let changes = Tracker.track(
            ScopeUpdate.all(in: evaluation), in: &problems, startClock: 0, interval: 300, at: now)
        #expect(Set(changes.started.filter { $0.severity == .critical }.map(\.code)) == [.massFailure, .invalidChain])
    }

    @Test(arguments: [FindingCode.machineSilent, .fleetUnavailable, .centreUnavailable, .listenerCertificate])
    func aBlindMonitorPassesAHostsFilter(code: FindingCode) {
        var filter = AlertFilter(channel: "pager")
        filter.match = ["host": ["api.test"]]
        #expect(filter.takes(Finding(code, "It is blind.", fix: "")))
    }

    @Test func aWarningThatTurnsCriticalPagesAgain() {
        var monitor = Monitor()
        let seen = served(current, files: files(issued: current, nextKey: .fresh))
        func incidents(after days: Double) -> Set<String> {
            monitor.time = now + days * .day
            monitor.check([seen], with: catalog(soundRelease))
            let entries = monitor.drain(Monitor.pager).filter { $0.kind == .firing }.flatMap(\.entries)
            return Set(entries.filter { $0.finding.code == .renewalWillRekey }.flatMap(\.incidents))
        }
        let first = incidents(after: 0)
        #expect(first.count == 1)
        #expect(!incidents(after: 58).isSubset(of: first))
    }
}

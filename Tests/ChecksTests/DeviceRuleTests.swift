import Checks
import Fixtures
import Model
import Support
import Testing
import Verdicts
import Wording

struct DeviceRuleTests {
    /// Android has its root from 14 on.
    let young = publicChain(in: stores("android-14.."))
    let users = [DeviceShare].percent(["android-13": 31, "android-14": 69])

    @Test func aDeviceThatIsNewlyRefusedHoldsARenewalDeclaredOrNot() {
        let declared = hook(young, replacing: publicChain(), with: catalog(phoneApp(on: users)))
        #expect(declared.problems == ["critical lockout"] && declared.decision.name == "hold")
        let assumed = hook(young, replacing: publicChain(), with: catalog(phoneApp()))
        #expect(assumed.problems == ["critical device-lockout"] && assumed.decision.name == "hold")
        #expect(assumed.findings(.deviceLockout)[0].message.contains("Android 8.0 to 13"))
    }

    @Test func aDeviceThatWasOutBeforeHoldsNothingBack() {
        #expect(gate(young, replacing: young, with: catalog(phoneApp(on: users))).decision.name == "safe")
        let wider = publicChain(in: stores("android-13.."))
        let both = catalog(phoneApp(on: .range("android-12..")))
        #expect(gate(young, replacing: wider, with: both).decision.name == "hold")
        #expect(gate(wider, replacing: young, with: both).decision.name == "safe")
    }

    @Test func aReleasesShareIsMultipliedByItsDevices() {
        let two = catalog(phoneApp(share: 40, on: users), phoneApp(version: "2", share: 60, on: users))
        let shares = check(served(young), with: two).findings(.lockout).compactMap(\.release?.share)
        #expect(shares.map { ($0 * 10).rounded() } == [124, 186])
    }

    @Test(arguments: [(30.9, true), (31, false)])
    func devicesCountAgainstTolerate(tolerate: Double, isCritical: Bool) {
        let result = check(served(young), with: catalog(phoneApp(tolerate: tolerate, on: users)))
        #expect(result.problems == (isCritical ? ["critical lockout"] : []))
    }

    @Test func devicesWithNoSharesCountAsTheirWholeRelease() {
        let result = check(served(young), with: catalog(phoneApp(tolerate: 99, on: .range("android-13.."))))
        #expect(result.problems == ["critical lockout"])
    }

    @Test func usersWhoAreLeftOverAreTriedOnTheOtherDevices() {
        let result = check(served(young), with: catalog(phoneApp(on: .percent(["android-14": 70]))))
        #expect(result.problems == ["warning device-lockout"])
    }

    @Test func storesOfOneVersionThatDisagreeWarn() {
        let states = devices("android-16")[0].stores
        let dropped = publicChain(in: everyStore.subtracting(states[states.count - 1].bit))
        let result = gate(dropped, with: catalog(phoneApp(on: .range("android-16"))))
        #expect(result.problems == ["warning device-lockout"] && result.decision.name == "safe")
    }

    @Test(arguments: [("android-6", true), ("android-7.1", true), ("android-18", true), ("android-13", false)])
    func aStoreThatIsNotOnRecordIsANoteAndKeepsItsVerdict(device: String, isNoted: Bool) {
        let app = catalog(phoneApp(on: .range(device)))
        let sound = check(served(publicChain()), with: app)
        #expect(sound.problems == [] && sound.findings(.deviceAssumed).isEmpty != isNoted)
        #expect(check(served(publicChain(in: [])), with: app).problems == ["critical lockout"])
    }

    @Test(arguments: [
        (
            "ISRG Root X2", "android-8..",
            #"lets them all in. With an ACME client, set the preferred chain: --preferred-chain "ISRG Root X1""#
        ),
        ("ISRG Root X2", "android-7..", "lets in all but Android 7.0"),
        ("Sectigo Public Server Authentication Root R46", "android-8..", "by USERTrust RSA Certification Authority"),
        ("ISRG Root X1", "android-7", "Serve a chain to a root that these devices trust"),
    ])
    func theFixNamesAChainOnlyIfItHelps(root: String, range: String, advice: String) {
        let result = gate(chain(underShippedRoot: root), with: catalog(phoneApp(on: .range(range))))
        #expect(result.findings(.lockout).first?.fix.contains(advice) == true)
    }

    @Test(arguments: [("android-13", "unknown"), ("android-14", "safe")])
    func aGapExcusesOnlyARenewalThatKeepsEachDevicesRoot(device: String, decision: String) {
        let unknown = catalog(release("1", unreadableSource, roots: .system).on(.range(device))) { $0.roots = .system }
        let crossed = crossSignedChain(underShippedRoot: "ISRG Root X2")
        #expect(
            gate(chain(underShippedRoot: "ISRG Root X2"), replacing: crossed, with: unknown).decision.name == decision)
        #expect(gate(crossed, replacing: crossed, with: unknown).decision.name == "safe")
    }

    @Test func aPinAboveTheRootThatADeviceStopsAtIsExplained() {
        var draft = source(["unused"], client: .android).draft
        let old = DeviceRoot.all.first { $0.name == "ISRG Root X1" }!.pin
        draft.policies[0].pins = [DeclaredPin(old, level: .any, place: Place("app"))]
        let app = release("1", draft.finish(), roots: .system).on(.range("android-13..android-14"))
        let lockout = gate(crossSignedChain(underShippedRoot: "ISRG Root X2"), with: catalog(app)).findings(.lockout)
        #expect(lockout.map(\.release?.part?.title) == ["Android 14"])
        #expect(lockout[0].fix.contains("their path ends below ISRG Root X1"))
    }

    @Test(arguments: [(31.0, "safe"), (30, "hold")])
    func anUpcomingReleaseHasItsDevicesSharesToo(tolerate: Double, decision: String) {
        let next = release(
            "2", source(["current", "backup"], client: .android), status: .upcoming, tolerate: tolerate, roots: .system)
        #expect(gate(young, with: catalog(next.on(users))).decision.name == decision)
    }

    @Test(arguments: [
        (PublicKey.Kind.ec(curve: "P-256"), "safe"), (.rsa(bits: 2048), "hold"),
    ])
    func aServersOtherCertificateCountsUnlessItIsTheOneReplaced(old: PublicKey.Kind, decision: String) {
        let box = release("1", source(["Root", "Other Root"])).negotiating([KeyTypeName("RSA")!])
        #expect(onDualServer(.ec(curve: "P-256"), replacing: old, box) == decision)
    }

    @Test func usersWhoWouldMoveToACertificateThatWasNotSeenAreUnknown() {
        let app = release("1", source(["old", "new"], client: .android))
        #expect(onDualServer(.ec(curve: "P-521"), replacing: .ec(curve: "P-256"), app) == "unknown")
    }

    func onDualServer(_ new: PublicKey.Kind, replacing old: PublicKey.Kind, _ release: Release) -> String? {
        var dual = endpoint
        dual.serves = [.ecdsa, .rsa]
        let candidate = Candidate(
            chain(leaf(key("new", new)), issuer), for: [dual], replacing: chain(leaf(key("old", old)), issuer))
        return review(.chain(candidate), catalog: catalog(release), at: now).decision
            .name
    }

    @Test func aFreshKeyIsJudgedByTheTypeThatTheClientAsksFor() {
        let app = catalog(release("1", source(["Root", "Other Root"], client: .android), share: 100).on(users))
        for (curve, problems) in [("P-256", []), ("P-521", ["warning renewal-will-rekey"])] {
            let onDisk = files(issued: chain(for: "current"), nextKey: .fresh) { $0.freshKind = .ec(curve: curve) }
            #expect(check(served(chain(for: "current"), files: onDisk), with: app).problems == Set(problems))
        }
    }
}

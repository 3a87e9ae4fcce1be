import Checks
import Fixtures
import Model
import Support
import Testing
import Verdicts
import Wording

struct DecisionTests {
    let current = chain(for: "current", days: -60...30)

    /// The decision, which must be the same for the gate and the hook.
    func decision(on new: Chain, replacing old: Chain?, with catalog: ReleaseCatalog) -> [String] {
        [gate, hook].map { $0(new, old, catalog).decision.name }.distinct
    }

    @Test(arguments: [("current", "safe"), ("backup", "safe"), ("new", "hold")])
    func onlyAPinnedKeyPasses(key: String, expected: String) {
        #expect(decision(on: chain(for: key), replacing: current, with: catalog(soundRelease)) == [expected])
    }

    @Test(arguments: [
        chain(leaf(key("weak", .rsa(bits: 1024)), days: -1...89), issuer), chain(for: "current", days: -90 ... -1),
        chain(for: "current", days: 1...90), chain(leaf(key("current"))), chain(for: "leaked"),
        chain(leaf(key("current"), hosts: ["other.test"]), issuer),
    ])
    func whatCheckWouldCallCriticalNeverPasses(candidate: Chain) {
        let pinsTheRoot = catalog(release("1", source(["Root", "Other Root"]))) { $0.compromisedKeys = [pin("leaked")] }
        #expect(check(served(candidate), with: pinsTheRoot).status() == .critical)
        #expect(decision(on: candidate, replacing: current, with: pinsTheRoot) == ["hold"])
    }

    @Test(arguments: [unreadableSource, sourceWithoutPins, crashingSource])
    func aGapHoldsBackOnlyAChangeOfKeyOrRoot(source: PinSource) {
        let unknown = catalog(release("1", source))
        let sibling = authority("Second Issuer", issuer: root)
        #expect(decision(on: chain(for: "current"), replacing: current, with: unknown) == ["safe"])
        #expect(
            decision(on: chain(leaf(key("current"), by: sibling), sibling), replacing: current, with: unknown) == [
                "safe"
            ])
        #expect(decision(on: chain(for: "new"), replacing: current, with: unknown) == ["unknown"])
        #expect(
            decision(on: chain(leaf(key("current"), by: otherIssuer), otherIssuer), replacing: current, with: unknown)
                == ["unknown"])
        #expect(decision(on: chain(for: "current"), replacing: nil, with: unknown) == ["unknown"])
        #expect(decision(on: chain(for: "current", days: -90 ... -1), replacing: current, with: unknown) == ["hold"])
    }

    @Test func usersWhoAreRefusedAlikeAlreadyDoNotHoldARenewalBack() {
        let lost = catalog(release("0", source(["lost"]), share: 30), soundRelease)
        let evaluation = gate(chain(for: "backup"), replacing: current, with: lost)
        #expect(evaluation.decision.isSafe == true)
        #expect(evaluation.problems == ["warning lockout"])
        #expect(!evaluation.findings(.lockout)[0].fix.contains("Do not deploy"))
    }

    @Test(arguments: [chain(leaf(key("current"))), chain(for: "current", days: -91 ... -1)])
    func aBrokenChainWithThePinnedKeyExcusesNoNewKey(old: Chain) {
        #expect(decision(on: chain(for: "new"), replacing: old, with: catalog(soundRelease)) == ["hold"])
        #expect(decision(on: chain(for: "current"), replacing: old, with: catalog(soundRelease)) == ["safe"])
    }

    @Test func aWrongAuthorityDoesNotExcuseGivingUpThePinnedKey() {
        let both = catalog(release("1", source(["current"], level: .leaf), source(["Other Root"], level: .ca)))
        #expect(decision(on: chain(for: "current"), replacing: current, with: both) == ["safe"])
        #expect(decision(on: chain(for: "new"), replacing: current, with: both) == ["hold"])
    }

    @Test func aWeakKeyExcusesOnlyItself() {
        func weak(_ name: String, days: ClosedRange<Double>) -> Chain {
            chain(leaf(key(name, .rsa(bits: 1024)), days: days), issuer)
        }
        let pinsTheRoot = catalog(release("1", source(["Root"])))
        #expect(
            decision(on: weak("a", days: -1...89), replacing: weak("a", days: -60...30), with: pinsTheRoot) == ["safe"])
        #expect(
            decision(on: weak("b", days: -1...89), replacing: weak("a", days: -60...30), with: pinsTheRoot) == ["hold"])
    }

    @Test func aDroppedPinnedNameHoldsEvenWithTheSameKey() {
        let old = chain(leaf(key("current"), hosts: ["api.test", "pay.test"]), issuer)
        let both = catalog(soundRelease, release("2", source(["current"], host: "pay.test")))
        #expect(gate(chain(for: "current"), replacing: old, with: both).problems == ["critical name-dropped"])
    }

    @Test func aToleratedLossIsSafeAndItsFixSaysSo() {
        let tolerant = catalog(release("0", source(["current"]), share: 0.2, tolerate: 1), soundRelease)
        let evaluation = gate(chain(for: "backup"), with: tolerant)
        #expect(evaluation.decision.isSafe == true)
        #expect(
            evaluation.findings(.lockoutAccepted).map(\.fix) == ["Nothing: the config accepts the loss of these users."]
        )
    }

    @Test func aRemoteSetIsNeededOnlyForAChangeOfKeyOrRoot() {
        var draft = SourceDraft(file: "set", client: .generic)
        draft.unreadable = "It was not fetched."
        draft.origin = .remoteSet
        let remote = catalog(soundRelease, release("1 with the remote set", draft.finish())) {
            $0.remoteSets = [
                RemoteSetStatus(release: soundRelease.info, host: api, place: Place("config"), state: .notFetched)
            ]
        }
        #expect(gate(chain(for: "current"), replacing: current, with: remote).exitCode(failOn: .warning) == 0)
        #expect(gate(chain(for: "backup"), replacing: current, with: remote).exitCode(failOn: .critical) == 1)
        #expect(gate(chain(for: "current"), with: remote).exitCode(failOn: .critical) == 1)
    }

    @Test func noWaiverLetsAnExpiredCandidateThrough() {
        let waiving = catalog(soundRelease) { $0.waivers = [Waiver(code: .invalidChain, reason: "a private CA")] }
        #expect(gate(chain(for: "current", days: -50 ... -1), with: waiving).decision.name == "hold")
    }
}

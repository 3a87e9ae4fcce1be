import Checks
import Fixtures
import Model
import Support
import Testing
import Verdicts
import Wording

struct UndeclaredDeviceTests {
    let young = publicChain(in: stores("android-14.."))
    let wider = publicChain(in: stores("android-12.."))
    let app = catalog(phoneApp())

    @Test func onlyTheVersionsThatAreNewlyRefusedHoldItBack() {
        let result = gate(young, replacing: wider, with: app)
        #expect(result.decision.name == "hold")
        let bySeverity = result.findings(.deviceLockout).map {
            "\($0.severity) \($0.release?.part?.devices.title ?? "")"
        }
        #expect(bySeverity == ["critical Android 12.0 to 13", "warning Android 8.0 to 11"])
    }

    @Test func aRefusalThatBothHaveWarns() {
        for new in [young, wider] {
            let result = gate(new, replacing: young, with: app)
            #expect(result.problems == ["warning device-lockout"])
            #expect(result.exitCode(failOn: .critical) == 0)
        }
    }

    @Test func aDeclaredDeviceThatRefusesBothChainsDoesNotHoldBackAPinnedBackup() {
        let declared = catalog(phoneApp(on: ["android-12", "android-14"].map { DeviceShare(Device(name: $0)!) }))
        let moved = { (name: String) in
            self.young.replacing([self.young.leaf: leaf(key(name), by: self.young.served[1])])
        }
        #expect(gate(moved("backup"), replacing: young, with: declared).exitCode(failOn: .critical) == 0)
        #expect(gate(moved("stray"), replacing: young, with: declared).decision.name == "hold")
    }

    @Test func withNothingToCompareTheGateCannotTell() {
        let result = gate(young, with: app)
        #expect(result.decision.name == "unknown")
        #expect(result.exitCode(failOn: .critical) == 1)
        #expect(result.findings(.deviceLockout)[0].fix.contains("--replaces"))
        #expect(gate(publicChain(), with: app).decision.name == "safe")
    }

    @Test func aFirstInstallationAndARollbackGoAhead() {
        #expect(hook(young, with: app).decision.name == "safe")
        #expect(review(.pair(Candidate(young, for: [endpoint])), catalog: app, at: now).decision.name == "safe")
    }

    @Test func aSwitchOfKeyKeepsTheDevicesThatConnect() {
        let change = Change.pair(Candidate(young, for: [endpoint]), keepingDevicesOf: wider)
        #expect(review(change, catalog: app, at: now).decision.name == "hold")
    }

    @Test func aWaiverAcceptsTheLoss() {
        let waived = catalog(phoneApp()) { $0.waivers = [Waiver(code: .deviceLockout, reason: "no users there")] }
        #expect(gate(young, with: waived).exitCode(failOn: .critical) == 0)
        #expect(gate(young, replacing: wider, with: waived).decision.name == "safe")
    }

    @Test func aPublicRootInAFileIsNotOnEveryPhone() {
        let (old, new) = (crossSignedChain(underShippedRoot: "ISRG Root X2"), chain(underShippedRoot: "ISRG Root X2"))
        let roots = Roots(fromFiles: Set((old.paths + new.paths).map(\.anchor)), label: "roots.pem")
        let pinning = release("1", source(["current", "backup"], client: .android), roots: roots)
        #expect(
            gate(new, replacing: old, with: catalog(pinning) { $0.roots = roots }).problems == [
                "critical device-lockout"
            ])
        let declared = catalog(pinning.on(.range("android-13"))) { $0.roots = roots }
        #expect(gate(new, replacing: old, with: declared).problems == ["critical lockout"])
    }

    @Test func aPrivateChainUnderRootsFromFilesIsNotTriedOnPhones() {
        let pinning = release("1", source(["current", "backup"], client: .android))
        let unusual = chain(leaf(key("current", .ec(curve: "P-384"))), issuer)
        #expect(gate(unusual, with: catalog(pinning)).problems == [])
    }

    @Test func declaringOneSystemLeavesTheOtherTried() {
        let both = Release(
            info: ReleaseInfo(app: "shop", version: "1"), sources: [source(["current", "backup"])], roots: .system,
            devices: DeviceSettings(builds: [BuildTarget(.android), BuildTarget(.ios)], declared: .range("ios-16..")))
        let new = publicChain(in: stores("android-14..", "ios-12.."))
        #expect(gate(new, replacing: publicChain(), with: catalog(both)).decision.name == "hold")
    }

    @Test(arguments: [[], [DeviceShare].range("android-16")])
    func somePhonesOfOneVersionHoldItBackToo(declared: [DeviceShare]) {
        let dropped = publicChain(in: everyStore.subtracting(devices("android-16")[0].stores.last!.bit))
        let users = catalog(phoneApp(on: declared))
        #expect(gate(dropped, replacing: publicChain(), with: users).decision.name == "hold")
        #expect(gate(dropped, replacing: dropped, with: users).decision.name == "safe")
    }
}

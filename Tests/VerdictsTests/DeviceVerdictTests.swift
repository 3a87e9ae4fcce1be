import Fixtures
import Model
import Support
import Testing
import Verdicts

/// What differs by the version of a system.
struct DeviceVerdictTests {
    /// The devices of `range` on which `release` does not connect.
    func failing(_ release: Release, on range: String, _ chain: Chain) -> String {
        catalog(release.on(.range(range))).cohorts.filter {
            $0.verdict(host: api, chain: chain, at: now).outcome != .connects
        }
        .compactMap(\.device).title
    }

    @Test func aDeviceNeedsTheRootInItsOwnStore() {
        let young = publicChain(in: stores("android-14..", "ios-16.."))
        #expect(failing(phoneApp(), on: "android-7..", young) == "Android 7.0 to 13")
        #expect(failing(phoneApp(.apple), on: "ios-12..", young) == "iOS 12 to 15")
    }

    @Test func rootsFromFilesAreAddedUnlessTheyAreTheReleasesOwn() {
        let pins = source(["current", "backup"], client: .android)
        var other = Roots(certificates: [otherRoot], label: "other")
        #expect(failing(release("1", pins), on: "android-13", publicChain(in: [])) == "")
        #expect(failing(release("1", pins, roots: other), on: "android-13", publicChain()) == "")
        other.isReleasesOwn = true
        #expect(failing(release("1", pins, roots: other), on: "android-13", publicChain()) == "Android 13")
    }

    @Test func thePlatformsPinsDoNotApplyOnOldVersions() {
        let rekeyed = publicChain(leaf(key("new")))
        #expect(failing(phoneApp(), on: "api-23..api-24", rekeyed) == "Android 7.0")
        #expect(failing(phoneApp(.apple), on: "ios-13..ios-14", rekeyed) == "iOS 14")
        #expect(failing(phoneApp(.trustKit), on: "ios-13..ios-14", rekeyed) == "iOS 13 and 14")
        #expect(failing(phoneApp(.okHttp), on: "api-23..api-24", rekeyed) == "Android 6 and 7.0")
    }

    @Test(arguments: [("P-256", ""), ("P-384", "Android 7.0"), ("P-521", "Android 7.0 to 17")])
    func androidNegotiatesSomeCurves(curve: String, refused: String) {
        let served = publicChain(leaf(key("current", .ec(curve: curve))))
        #expect(failing(phoneApp(), on: "android-7..", served) == refused)
    }

    @Test func onlyOldAndroidTakesSHA1() {
        let served = publicChain(leaf(key("current"), traits: [.weakSignature, .sha1Signature]))
        #expect(failing(phoneApp(), on: "android-9..android-10", served) == "Android 10")
    }

    @Test(arguments: [(397.0, ""), (398, "iOS 13 to 26")])
    func appleCapsALeafUnderItsOwnRoots(daysLeft: Double, refused: String) {
        let served = publicChain(leaf(key("current"), days: -1...daysLeft))
        #expect(failing(phoneApp(.apple), on: "ios-12..", served) == refused)
        #expect(failing(release("1", source(["current"], client: .apple)), on: "ios-12..", served) == "")
    }

    @Test(arguments: [("2027-01-14", ""), ("2027-01-13", "iOS 18")])
    func appleDistrustsByTheDayOfIssue(lastDay: String, refused: String) {
        let served = publicChain { $0.lastIssueOnApple = Day(lastDay) }
        #expect(failing(phoneApp(.apple), on: "ios-18", served) == refused)
        #expect(failing(phoneApp(), on: "android-15", served) == "")
    }

    @Test(arguments: [(179.0, 2, true), (179, 1, false), (180, 2, false), (180, 3, true)])
    func aLongerLeafNeedsMoreTimestamps(daysLeft: Double, timestamps: Int, connects: Bool) {
        let served = publicChain(leaf(key("current"), days: -1...daysLeft, timestamps: timestamps))
        #expect(failing(phoneApp(.apple), on: "ios-17", served).isEmpty == connects)
    }

    @Test(
        arguments: [
            (nil, 36, ""), (nil, 37, "Android 17"), (nil, nil, "Android 17"), (true, 34, "Android 16 and 17"),
            (false, 37, ""),
        ] as [(Bool?, Int?, String)])
    func androidAsksForTimestampsAsTheAppSays(stated: Bool?, target: Int?, refused: String) {
        var build = BuildTarget(.android)
        build.targetLevel = target
        let app = Release(
            info: ReleaseInfo(app: "shop", version: "1"),
            sources: [source(["current"], client: .android) { $0.needsTransparency = stated }], roots: .system,
            devices: DeviceSettings(builds: [build]))
        #expect(failing(app, on: "android-15..", publicChain(leaf(key("current"), timestamps: 0))) == refused)
    }

    @Test func judgingAlikeDevicesOnceChangesNoVerdict() {
        var random = SeededRandom(state: 14)
        let all = catalog(
            phoneApp(on: .range("android-5..")), phoneApp(.apple, version: "2", on: .range("ios-11..")),
            phoneApp(.okHttp, version: "3", on: .range("android-7..")))
        for _ in 0..<50 {
            let kind = PublicKey.Kind.ec(curve: ["P-256", "P-384"].randomElement(using: &random)!)
            let served = publicChain(
                leaf(
                    key(["current", "new"].randomElement(using: &random)!, kind),
                    timestamps: .random(in: 1...2, using: &random)), in: DeviceStore.Selection(rawValue: random.next()))
            let together = JudgedEndpoint(Fixtures.served(served), catalog: all, at: now).chains[0].verdicts
            #expect(
                together.map(\.outcome) == all.cohorts.map { $0.verdict(host: api, chain: served, at: now).outcome })
        }
    }
}

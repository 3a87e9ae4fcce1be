import Checks
import Fixtures
import FoundationEssentials
import Model
import Planning
import Support
import Testing
import Verdicts

struct RecommendationTests {
    @Test(arguments: 0..<40 as Range<UInt64>)
    func thePinsAcceptEveryNextChainAndOnlyABackupCanBeLeftOut(seed: UInt64) throws {
        var random = SeededRandom(state: seed)
        let start = IssuingRoute.all.filter { $0.firstDay == nil }.randomElement(using: &random)!
        let present = chain(
            on: start, issuer: start.issuers.randomElement(using: &random),
            at: now - Double.random(in: 1...50, using: &random) * .day)
        let provider = ([nil, nil] + Provider.Kind.allCases.map { Provider($0.rawValue) }).randomElement(
            using: &random)!
        let (client, range) = [
            (Client.android, "android-8.."), (.android, "android-14.."), (.okHttp, "android-10..android-13"),
            (.trustKit, "ios-15.."),
        ].randomElement(using: &random)!
        let fallsBack = provider == nil && Bool.random(using: &random)
        let onDisk =
            fallsBack
            ? files(issued: present, nextKey: .fresh) { $0.ordering.fallbacks = ["https://acme.zerossl.com/"] }
            : EndpointFiles()
        func judged(with pins: [Pin]) -> JudgedEndpoint {
            JudgedEndpoint(
                served(present, at: endpoint(managedBy: provider), files: onDisk),
                catalog: app(pinning: pins, on: range, client: client), at: now)
        }
        func isRefused(by pins: [Pin]) -> Bool {
            let endpoint = judged(with: pins + [pin("stray"), pin("other stray")])
            let next = NextChains(after: present, at: endpoint).all.filter {
                $0.due ?? now <= now + KnownAuthority.lasting
            }
            return (endpoint.refusals(of: HypotheticalChain(present)) + next.flatMap { $0.refusals(at: endpoint) })
                .contains { $0.result.stage != .device }
        }
        let entries = PinRecommendation(at: judged(with: [pin("current")])).entries
        try #require(entries.count > 1)
        #expect(!isRefused(by: entries.map(\.pin)))
        #expect(!isRefused(by: entries.filter { !$0.isBackup }.map(\.pin)))
        for needed in entries where !needed.isBackup {
            #expect(
                isRefused(by: entries.filter { !$0.isBackup && $0.pin != needed.pin }.map(\.pin)),
                "\(needed.rootName ?? "")")
        }
    }

    @Test func aKeptKeyIsPinnedWithItsSoundBackups() {
        var own = endpoint
        own.backupKeys = ["backup", "leaked"].map { KeyFile(path: $0, key: key($0), isPrivate: true) }
        let present = chain(on: route("lets-encrypt"))
        func pins(_ next: Lineage.NextKey) -> [Pin] {
            let seen = served(present, at: own, files: files(issued: present, nextKey: next))
            return PinRecommendation(
                at: JudgedEndpoint(
                    seen, catalog: catalog(soundRelease) { $0.compromisedKeys = [pin("leaked")] }, at: now)
            ).entries.map(\.pin)
        }
        #expect(pins(.kept(nil)) == [pin("current"), pin("backup")])
        #expect(pins(.fresh) == publicPins("Root YE", "GTS Root R4"))
    }

    @Test func aRootThatTheChainInUseNeedsIsNoBackup() {
        let seen = chain(underShippedRoot: "ISRG Root X1")
        let withoutPhones = Chain(
            served: seen.served, signers: seen.signers, systemRoots: seen.systemRoots, paths: seen.paths,
            isExhaustive: true)
        let onDisk = files(issued: withoutPhones, nextKey: .fresh) {
            $0.ordering.otherDirectory = "https://acme.zerossl.com/"
        }
        let found = PinRecommendation(
            at: JudgedEndpoint(
                served(withoutPhones, files: onDisk),
                catalog: app(pinning: [pin("current")], on: nil, client: .generic), at: now))
        #expect(
            found.entries.filter { !$0.isBackup }.map(\.pin)
                == publicPins("ISRG Root X1", "Sectigo Public Server Authentication Root E46"))
    }

    @Test func noSetWillDoForAProviderThatMayUseAnyCA() {
        let seen = served(chain(on: route("google")), at: endpoint(managedBy: Provider("my cdn")))
        let found = PinRecommendation(at: JudgedEndpoint(seen, catalog: app(pinning: [pin("current")]), at: now))
        #expect(found.entries.isEmpty && found.obstacle != nil)
    }
}

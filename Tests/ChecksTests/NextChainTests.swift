import Checks
import Fixtures
import FoundationEssentials
import Model
import Support
import Testing
import Verdicts
import Wording

struct NextChainTests {
    let google = chain(on: route("google"))
    let letsEncrypt = chain(on: route("lets-encrypt"))
    let atCloudflare = rootPins(of: "google", "lets-encrypt", "ssl-com", "sectigo")

    func check(
        _ chain: Chain, _ pins: [Pin], by provider: Provider? = nil, on range: String? = "android-10..",
        adjust: ((inout Lineage) -> Void)? = nil
    ) -> Evaluation {
        let onDisk = adjust.map { files(issued: chain, nextKey: .fresh, adjust: $0) } ?? EndpointFiles()
        return Fixtures.check(
            served(chain, at: endpoint(managedBy: provider), files: onDisk), with: app(pinning: pins, on: range))
    }

    @Test(arguments: ["android-10..", nil])
    func oneCAsRootsDoNotSurviveCloudflare(range: String?) throws {
        let result = check(google, rootPins(of: "google"), by: Provider("CloudFlare CDN"), on: range)
        #expect(result.problems == ["warning next-chain"])
        let finding = try #require(result.findings(.nextChain).first)
        #expect(finding.headline.contains("2027-03-15, may lock out shop"))
        #expect(["Let's Encrypt or SSL.com", "standby"].allSatisfy { finding.detail?.contains($0) == true })
        #expect(finding.fix.contains("pinwatch pin api.test --recommend"))
        #expect(check(google, atCloudflare, by: Provider("cloudflare"), on: range).problems == [])
    }

    @Test func theStandbyCertificateCountsByItself() {
        let result = check(google, rootPins(of: "google", "lets-encrypt", "ssl-com"), by: Provider("cloudflare"))
        #expect(
            result.findings(.nextChain).map(\.detail) == [
                "Cloudflare keeps a standby certificate, which may be from Sectigo, and can serve it on any day."
            ])
    }

    @Test(arguments: [
        nil, Provider("cloudflare", product: "advanced"), Provider("cloudflare", isOwnKey: true),
        Provider("google", product: "google"), Provider("aws"), Provider("my cdn", product: "google"),
    ])
    func aChainThatStaysWithItsCAIsQuiet(provider: Provider?) {
        #expect(check(google, rootPins(of: "google"), by: provider).problems == [])
    }

    @Test func theOneCAThatTheConfigNamesIsJudgedWhateverIsServed() {
        #expect(
            check(google, rootPins(of: "google"), by: Provider("cloudflare", product: "lets-encrypt")).problems == [
                "warning next-chain"
            ])
    }

    @Test func anUnknownProviderMayUseAnyCA() {
        #expect(
            check(google, atCloudflare, by: Provider("cloudfare")).findings(.nextChain).first?.fix.hasPrefix(
                "Did you mean `cloudflare`?") == true)
    }

    @Test func anIntermediateCountsUnderEachRootThatSignsIt() {
        let result = check(google, publicPins("GTS Root R4", "GTS Root R1"))
        #expect(
            result.findings(.nextChain).map(\.detail) == [
                "Google Trust Services may issue it under GlobalSign ECC Root CA - R4."
            ])
    }

    @Test func oneCauseIsOneFinding() {
        #expect(
            check(google, [pin("current"), pin("backup")], by: Provider("cloudflare")).problems == [
                "warning managed-key"
            ])
        #expect(
            check(google, publicPins("WE1", "YE1"), by: Provider("cloudflare")).problems == ["warning intermediate-pin"]
        )
        #expect(check(google, publicPins("WE1", "ISRG Root X1")).problems == ["warning intermediate-pin"])
    }

    @Test func aStagingDirectoryLocksEverybodyOut() {
        let staging = { (lineage: inout Lineage) in
            lineage.directory = "https://acme-staging-v02.api.letsencrypt.org/directory"
        }
        let pins = rootPins(of: "lets-encrypt")
        #expect(
            check(letsEncrypt, pins, adjust: staging).findings(.nextChain).first?.headline.contains("will lock out")
                == true)
        #expect(
            check(chain(on: route("lets-encrypt"), at: now - 55 * .day), pins, adjust: staging).problems == [
                "critical next-chain"
            ])
        #expect(
            check(letsEncrypt, pins) { $0.directory = "https://acme-v02.api.letsencrypt.org/directory" }.problems == [])
    }

    @Test func anotherDirectoryAndAFallbackAreJudgedByTheirChains() {
        let url = "https://acme.zerossl.com/v2/DV90"
        for adjust in [{ (lineage: inout Lineage) in lineage.directory = url }, { $0.ordering.fallbacks = [url] }] {
            #expect(check(letsEncrypt, rootPins(of: "lets-encrypt"), adjust: adjust).problems == ["warning next-chain"])
            #expect(check(letsEncrypt, rootPins(of: "lets-encrypt", "zerossl"), adjust: adjust).problems == [])
        }
    }

    @Test func aPreferredChainIsJudgedOnEachDevice() {
        let result = check(letsEncrypt, rootPins(of: "lets-encrypt")) { $0.ordering.preferredChain = "ISRG Root X2" }
        #expect(result.findings(.nextChain).map { $0.release?.part?.devices.title } == ["Android 10 to 13"])
        #expect(
            check(letsEncrypt, rootPins(of: "lets-encrypt"), on: nil) { $0.ordering.preferredChain = "ISRG Root X2" }
                .problems == ["warning next-chain"])
        #expect(
            check(letsEncrypt, rootPins(of: "lets-encrypt")) { $0.ordering.preferredChain = "ISRG Root X1" }.problems
                == [])
    }

    @Test func aRenewalThatIsDueAfterTheExpiryWarns() {
        #expect(
            check(letsEncrypt, rootPins(of: "lets-encrypt")) { $0.schedule = .afterIssue(95 * .day) }.problems.contains(
                "warning renewal-will-fail"))
    }

    @Test(arguments: [
        ("cloudflare", ["google"], true), ("cloudflare", ["google", "lets-encrypt", "ssl-com", "sectigo"], false),
        ("cloudfare", ["google"], true), ("aws", ["amazon"], false), ("aws", ["google"], true),
        ("fastly", ["lets-encrypt"], false),
    ])
    func lintNeedsNoChain(provider: String, authorities: [String], warns: Bool) {
        let pinned = app(pinning: authorities.flatMap { rootPins(of: $0) }, at: endpoint(managedBy: Provider(provider)))
        #expect(evaluate(auditOf: pinned, reference: nil, at: now).problems == (warns ? ["warning next-chain"] : []))
    }

    @Test func theReleaseGateJudgesThemToo() {
        let managed = endpoint(managedBy: Provider("cloudflare"))
        let build = app(pinning: rootPins(of: "google"), at: managed)
        for seen in [EndpointEvidence(managed, at: now), EndpointEvidence(managed, candidate: google, at: now)] {
            #expect(
                evaluate(buildOf: build, after: build.releases[0], on: [seen], reference: nil, at: now).problems == [
                    "warning next-chain"
                ])
        }
    }

    @Test(arguments: [
        ["DigiCert Global Root CA", "Entrust Root Certification Authority - G2"],
        ["USERTrust RSA Certification Authority", "GlobalSign Root CA - R3"],
    ])
    func rootsThatAreOutOrLeavingAreNoneToRestOn(names: [String]) {
        #expect(
            evaluate(auditOf: app(pinning: names.flatMap { publicPins($0) }), reference: nil, at: now).problems == [
                "warning intermediate-pin"
            ])
    }

    @Test func aRootsEndIsNoLossWhereItsSuccessorIsPinned() {
        let seen = served(chain(on: route("certainly")))
        let starfield = publicPins("Starfield Root Certificate Authority - G2")
        #expect(
            Fixtures.check(seen, with: app(pinning: starfield + publicPins("ISRG Root X1"), on: "android-14.."))
                .problems == ["warning ca-change-ahead"])
        #expect(
            Fixtures.check(seen, with: app(pinning: starfield + publicPins("Certainly Root E1"), on: "android-14.."))
                .problems == [])
    }

    @Test(arguments: [(40.0, Severity.info), (46, .warning)])
    func aLeafPinThatNobodyDescribesWarnsBeforeTheUsualDay(age: Double, severity: Severity) {
        let (old, new) = (chain(for: "current", days: -130 ... -40), chain(for: "current", days: -age...(90 - age)))
        var survey = Survey(.everything, endpoints: [served(new)])
        survey.endpoints[0].hasKeptKey = false
        func found() -> [Severity] {
            evaluate(survey, catalog: catalog(soundRelease), at: now).findings(.renewalUnknown).map(\.severity)
        }
        #expect(found() == [severity])
        var memory = ChainMemory()
        _ = memory.see([ChainRecord(path: old.served)])
        survey.histories[endpoint.name] = EndpointHistory(memory: memory, openChanges: [])
        #expect(found() == [])
    }

    @Test(arguments: [
        ("Microsoft TLS G2 RSA CA OCSP 02", "Azure"), ("Certainly Intermediate R1", "Fastly"),
        ("Cloudflare TLS Issuing ECC CA 3", "Cloudflare"),
    ])
    func aProviderIsKnownByItsIntermediate(name: String, provider: String) {
        #expect(leaf(key("current"), by: authority(name)).provider?.name == provider)
    }
}

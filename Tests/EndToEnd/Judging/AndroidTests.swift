import Foundation
import Lab
import Model
import Support
import Testing

@testable import Samples

struct AndroidTests {
    let site = try! Site(names: ["api.test", "a.api.test"])
    let wrong = [strayPin(1), strayPin(2)]

    func anchors(_ certificates: String) -> String { "<trust-anchors><certificates \(certificates)/></trust-anchors>" }

    @Test func inheritanceFollowsNestingAndNotNames() throws {
        let child = AppFiles.androidDomain("a.api.test", nil)
        let nested = AppFiles.android(AppFiles.androidDomain("other.test", wrong, more: child))
        let sibling = AppFiles.android(AppFiles.androidDomain("api.test", wrong, subdomains: true), child)
        let emptied = AppFiles.android(
            AppFiles.androidDomain("other.test", wrong, more: AppFiles.androidDomain("a.api.test", [])))
        #expect(
            try [nested, sibling, emptied].flatMap { try site.gate($0, host: "a.api.test").outcomes } == [
                "refused", "connects", "connects",
            ])
    }

    @Test func pinsHoldUntilTheLastTimeZoneReachesTheExpiry() throws {
        let day = (Date() + 10 * .day).day
        let config = AppFiles.android(AppFiles.androidDomain("api.test", wrong, expires: "\(day)"))
        let (before, after) = (
            try site.gate(config, "--at \(day)T11:59:00Z"), try site.gate(config, "--at \(day)T12:00:01Z")
        )
        #expect(before.problems == ["critical lockout", "warning pin-set-expiring"])
        #expect(after.problems == ["warning pin-set-expired"])
        #expect(after.verdicts[0]["pinned"] == false)
    }

    @Test func overridePinsCountsForTheAnchorOfThePath() throws {
        func gate(_ source: String) throws -> Finished {
            let base =
                "<base-config><trust-anchors><certificates src=\"system\"/><certificates \(source)/></trust-anchors></base-config>"
            return try site.gate(AppFiles.android(AppFiles.androidDomain("api.test", wrong), base))
        }
        #expect(try gate("src=\"system\" overridePins=\"true\"").problems == ["warning pinning-bypassed"])
        #expect(
            try gate("src=\"user\" overridePins=\"true\"").problems == ["critical lockout", "warning pinning-bypassed"])
        #expect(try gate("src=\"user\"").problems == ["critical lockout"])
    }

    @Test(arguments: [false, true]) func debugOverridesCountOnlyInADebuggableBuild(inCompanion: Bool) throws {
        let debug = "<debug-overrides>\(anchors("src=\"system\""))</debug-overrides>"
        try site.scratch.write(
            "nsc.xml", AppFiles.android(AppFiles.androidDomain("api.test", wrong), inCompanion ? "" : debug))
        if inCompanion { try site.scratch.write("nsc_debug.xml", AppFiles.android(debug)) }
        try site.configure(
            apps: "  - { name: store, pins: nsc.xml }\n  - { name: debug, pins: nsc.xml, debuggable: true }")
        #expect(try site.scratch.json("gate --chain site.pem").outcomes == ["refused", "connects"])
    }

    @Test func bundledAnchorsAloneArePinning() throws {
        let config = AppFiles.android("<base-config>\(anchors("src=\"@raw/ca\""))</base-config>")
        let absent = try site.gate(config)
        #expect(absent.outcomes == ["unknown"] && absent.code == 1)
        try site.scratch.write("res/raw/ca.der", bytes: site.issuer.der)
        #expect(try site.gate(config).code == 0)
        let moved = try site.root.issue(.authority("Test Issuing 2"))
        let result = try site.gate(config, chain: [try moved.issue(.server(["api.test"])), moved])
        #expect(result.problems == ["critical lockout"])
        #expect(result.verdicts[0]["reason"] == "untrusted" && result.verdicts[0]["pinned"] == true)
    }

    @Test func aPrivateCAThatTheAppBundlesIsNoInvalidChain() throws {
        let own = try LabCertificate(.authority("Private Root"))
        try site.scratch.write("res/raw/ca.pem", own.pem)
        let config = AppFiles.android(AppFiles.androidDomain("api.test", nil, more: anchors("src=\"@raw/ca\"")))
        let result = try site.gate(config, chain: [try own.issue(.server(["api.test"]))])
        #expect(result.problems == [] && result.outcomes == ["connects"])
    }

    @Test func emptyAnchorsTrustNothing() throws {
        let config = AppFiles.android(AppFiles.androidDomain("api.test", site.pins, more: "<trust-anchors/>"))
        #expect(try site.gate(config).outcomes == ["refused"])
    }

    @Test(arguments: [
        "<base-config/><base-config/>", "<domain-config/>", "<base-config><pin-set/></base-config>",
        "<domain-config><domain>a.test</domain><domain>A.test</domain></domain-config>",
        "<domain-config><domain>a<!-- -->.test</domain></domain-config>",
        "<domain-config><domain>a.test</domain><pin-set/><pin-set/></domain-config>",
        "<domain-config><domain>a.test</domain><pin-set expiration=\"2030-02-30\"/></domain-config>",
        "<domain-config><domain>a.test</domain><pin-set><pin>\(strayPin())</pin></pin-set></domain-config>",
        "<base-config><trust-anchors><certificates src=\"System\"/></trust-anchors></base-config>",
        AppFiles.androidDomain("a.test", ["sha256/\(strayPin())"]),
    ])
    func aParseErrorCrashesTheAppForEveryHost(part: String) throws {
        let result = try site.gate(AppFiles.android(part))
        #expect(result.code == 2 && result.verdicts[0]["reason"] == "app-crashes")
        #expect(result.findings("config-rejected").first?["line"] != .null)
    }

    @Test(arguments: ["*.api.test", "https://api.test", "api.test:443", "api.test.", ".api.test", "@string/host"])
    func aPatternThatCannotMatchIsAFinding(name: String) throws {
        let result = try site.gate(AppFiles.android(AppFiles.androidDomain(name, wrong)))
        #expect(result.outcomes == ["connects"] && result.problems.contains("warning never-matches"))
    }

    @Test func aMisspeltPinSetIsNotPassedOver() throws {
        let config = AppFiles.android(AppFiles.androidDomain("api.test", wrong).replacing("pin-set", with: "pinset"))
        #expect(try site.gate(config).problems == ["critical pins-missing", "warning never-matches"])
    }

    @Test func edwardsKeysAreRefused() throws {
        let chain = try site.renewed(key: LabKey(.other(name: "Ed25519")))
        let result = try site.gate(
            AppFiles.android(AppFiles.androidDomain("api.test", [chain[0].pin, strayPin()])), chain: chain)
        #expect(result.verdicts[0]["reason"] == "unsupported-key" && result.code == 2)
    }
}

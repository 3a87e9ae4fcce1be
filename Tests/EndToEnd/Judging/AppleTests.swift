import Foundation
import Lab
import Model
import Support
import Testing

@testable import Samples

struct AppleTests {
    let site = try! Site(names: ["api.test", "a.api.test"])
    let wrong = [strayPin(1), strayPin(2)]

    @Test func leafAndCAListsMustBothMatchAcrossEntries() throws {
        func outcome(ca: Pin, leaf: Pin) throws -> [String] {
            let plist = AppFiles.ats(
                AppFiles.atsDomain("API.test", ca: [ca], subdomains: true),
                AppFiles.atsDomain("a.api.test", leaf: [leaf]))
            return try site.gate(plist, host: "a.api.test").outcomes
        }
        #expect(try outcome(ca: site.root.pin, leaf: site.leaf.pin) == ["connects"])
        #expect(try outcome(ca: strayPin(), leaf: site.leaf.pin) == ["refused"])
        #expect(try outcome(ca: site.root.pin, leaf: strayPin()) == ["refused"])
        #expect(try outcome(ca: site.leaf.pin, leaf: site.leaf.pin) == ["refused"])
        #expect(try outcome(ca: site.root.pin, leaf: site.issuer.pin) == ["refused"])
    }

    @Test func aListOfBareStringsFailsClosed() throws {
        let domain =
            "<key>api.test</key><dict><key>NSPinnedLeafIdentities</key><array><string>\(site.leaf.pin)</string></array></dict>"
        #expect(try site.gate(AppFiles.ats(domain)).problems == ["critical lockout", "critical malformed-pin"])
    }

    @Test func theSubdomainFlagMustBeABoolean() throws {
        let plist = AppFiles.ats(AppFiles.atsDomain("api.test", leaf: wrong, subdomains: true)).replacing(
            "<true/>", with: "<string>YES</string>")
        let result = try site.gate(plist, host: "a.api.test")
        #expect(result.verdicts[0]["pinned"] == false && result.problems.contains("warning never-matches"))
    }

    @Test func applesOwnRulesRefuseBeforeThePins() throws {
        let long = LabCertificate.Request.server(["api.test"]).valid(from: Date() - .day, to: Date() + 825 * .day)
        var unmarked = LabCertificate.Request.server(["api.test"])
        unmarked.extensions["extendedKeyUsage"] = nil
        for request in [long, unmarked] {
            let chain = [try site.issuer.issue(request, key: site.leaf.key), site.issuer]
            let result = try site.gate(AppFiles.ats(AppFiles.atsDomain("api.test", leaf: site.pins)), chain: chain)
            #expect(result.outcomes == ["refused"] && result.problems.contains("critical invalid-chain"))
        }
    }

    @Test func anExceptionWarnsOnlyForThePinnedHost() throws {
        func problems(_ host: String) throws -> Set<String> {
            let exception =
                "<key>NSExceptionDomains</key><dict><key>\(host)</key><dict><key>NSExceptionAllowsInsecureHTTPLoads</key><true/></dict></dict>"
            return try site.gate(AppFiles.ats(AppFiles.atsDomain("api.test", leaf: site.pins), beside: exception))
                .problems
        }
        #expect(try problems("api.test") == ["warning pinning-bypassed"])
        #expect(try problems("other.test") == [])
    }

    @Test func buildVariablesAreNeverGuessed() throws {
        for domain in [
            AppFiles.atsDomain("$(API_HOST)", leaf: wrong),
            AppFiles.atsDomain("api.test", leaf: ["$(PIN)", strayPin()]),
        ] {
            let result = try site.gate(AppFiles.ats(domain))
            #expect(
                result.outcomes == ["unknown"] && result.code == 1 && result.problems == ["warning pins-unreadable"])
        }
    }

    @Test func trustKitReportsWithoutRefusingOnlyWhenToldTo() throws {
        func gate(_ setting: String) throws -> Finished {
            try site.gate(AppFiles.trustKit(AppFiles.trustKitDomain("api.test", wrong, more: setting)))
        }
        #expect(try gate("").outcomes == ["refused"])
        #expect(try gate("<key>TSKEnforcePinning</key><false/>").problems == ["warning pinning-bypassed"])
        #expect(try gate("<key>TSKEnforcePinning</key><string>$(ENFORCE)</string>").outcomes == ["unknown"])
        #expect(try gate("<key>TSKExpirationDate</key><string>2020-01-01</string>").outcomes == ["connects"])
        #expect(try gate("<key>TSKExpirationDate</key><string>soon</string>").outcomes == ["refused"])
    }

    @Test func trustKitExemptsAnExcludedHostAndNeedsTwoPins() throws {
        let exclusion = "<key>a.api.test</key><dict><key>kSKExcludeSubdomainFromParentPolicy</key><true/></dict>"
        let parent = AppFiles.trustKitDomain("api.test", wrong, subdomains: true)
        #expect(try site.gate(AppFiles.trustKit(parent, exclusion), host: "a.api.test").outcomes == ["connects"])
        for plist in [
            AppFiles.trustKit(exclusion),
            AppFiles.trustKit(AppFiles.trustKitDomain("api.test", [site.leaf.pin, site.leaf.pin])),
        ] {
            #expect(try site.gate(plist).verdicts[0]["reason"] == "app-crashes")
        }
    }

    @Test func theStacksOfOneReleaseMustAllAccept() throws {
        try site.scratch.write("ats.plist", AppFiles.ats(AppFiles.atsDomain("api.test", leaf: site.pins)))
        try site.scratch.write("kit.plist", AppFiles.trustKit(AppFiles.trustKitDomain("api.test", wrong)))
        try site.configure(apps: "  - { name: shop, pins: [ats.plist, kit.plist] }")
        let verdict = try site.scratch.json("gate --chain site.pem").verdicts[0]
        #expect(verdict["outcome"] == "refused" && verdict["client"] == "trustkit")
    }
}

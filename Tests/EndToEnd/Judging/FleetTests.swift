import Foundation
import Lab
import Model
import Support
import Testing

@testable import Samples

/// Shares, tolerance, waivers, roots and unreadable sources.
struct FleetTests {
    let site = try! Site()

    func gate(tolerate: Double = 0, old: String..., rest: String = "") throws -> Finished {
        let stale = old.enumerated().map {
            "      - { version: \"4.\($0)\", pins: [\(inline([strayPin(1), strayPin(2)]))], \($1) }"
        }
        let current = "      - { version: 4.10, share: 70, pins: [\(inline(site.pins))] }"
        try site.configure(
            apps: (["  - name: shop", "    tolerate: \(tolerate)", "    releases:", current] + stale).joined(
                separator: "\n"), rest)
        return try site.scratch.json("gate --chain site.pem")
    }

    @Test func theHeadlineIsWhoAndWhatPercent() throws {
        #expect(try gate(old: "share: 20", "share: 0.5").verdicts.texts("release") == ["4.10", "4.0", "4.1"])
        let text = try site.scratch.pinwatch("gate --chain site.pem").out
        #expect(
            text.lines[0]
                == "AT-RISK api.test: shop 4.0 and 4.1 (20.5% of users) would be locked out (critical) [lockout]")
    }

    @Test func toleranceCoversTheSumOfKnownShares() throws {
        #expect(try gate(tolerate: 0.3, old: "share: 0.1", "share: 0.2").findings("lockout-accepted").count == 2)
        #expect(try gate(tolerate: 0.5, old: "share: 0.3", "share: 0.3").code == 2)
        #expect(try gate(tolerate: 50, old: "status: live").code == 2)
        #expect(try gate(tolerate: 50, old: "status: upcoming, share: 0").code == 2)
        #expect(try gate(old: "status: retired").code == 0)
    }

    @Test func aWaiverHoldsForItsHostUntilItsDay() throws {
        func code(_ waiver: String) throws -> Int32 {
            try gate(old: "share: 20", rest: "waivers: [{ code: lockout, reason: known, \(waiver) }]").code
        }
        #expect(try code("host: API.test, until: \(Date().day)") == 0)
        #expect(try code("host: other.test") == 2)
        #expect(try code("until: \((Date() - .day).day)") == 2)
    }

    @Test func aReleaseMayHaveRootsOfItsOwn() throws {
        try site.scratch.write("old.pem", try LabCertificate(.authority("Old Root")).pem)
        let result = try gate(old: "share: 20, ca_files: [old.pem]")
        #expect(result.verdicts.map { $0["reason"] } == [.null, "untrusted"])
        #expect(result.findings("invalid-chain").texts("release") == ["4.0"])
    }

    @Test func anUnreadableSourceIsUnknownAndTheRestAreJudged() throws {
        try site.scratch.write("broken.xml", "<network-security-config>\n<domain-config>")
        for (pins, code) in [(site.pins, 3), ([strayPin()], 2)] {
            try site.configure(apps: "  - { name: a, pins: broken.xml }\n  - { name: b, pins: [\(inline(pins))] }")
            let result = try site.scratch.json("gate --chain site.pem")
            #expect(result.code == code && result.outcomes == ["unknown", code == 3 ? "connects" : "refused"])
            #expect(
                result.err.hasPrefix("pinwatch: broken.xml:2: is not well-formed XML") && result.err.lines.count == 2)
        }
    }

    @Test func anAppBesideTheConfigIsAnUpcomingRelease() throws {
        try site.configure()
        try site.scratch.write(
            "new.xml", AppFiles.android(AppFiles.androidDomain("api.test", [strayPin(1), strayPin(2)])))
        let result = try site.scratch.pinwatch("gate --chain site.pem --config pinwatch.yaml --app new.xml")
        #expect(result.code == 2 && result.out.hasPrefix("AT-RISK api.test: new.xml (upcoming) would be locked out"))
        #expect(try site.scratch.json("gate --chain site.pem --app new.xml --ca-file roots.pem").verdicts.count == 1)
    }

    @Test func aPinAboveACrossSignedRootWarns() throws {
        let old = try LabCertificate(.authority("Old Root"))
        try site.scratch.write("roots.pem", old.pem)
        let chain = site.chain + [try old.issue(.authority(site.root.name), key: site.root.key)]
        func problems(_ pins: Pin...) throws -> Set<String> {
            try site.gate(AppFiles.android(AppFiles.androidDomain("api.test", pins + [strayPin()])), chain: chain)
                .problems
        }
        #expect(try problems(old.pin) == ["warning path-dependent"])
        #expect(try problems(old.pin, site.root.pin) == [])
    }

    @Test func aForgedOrUnfitIssuerIsNoPath() throws {
        let impostor = try LabCertificate(.authority(site.issuer.name))
        var constrained = LabCertificate.Request.authority("Constrained")
        constrained.extensions["nameConstraints"] = "critical,permitted;DNS:other.test"
        let narrow = try site.root.issue(constrained)
        let chains = [
            [try impostor.issue(.server(["api.test"])), site.issuer],
            [try site.leaf.issue(.server(["api.test"])), site.leaf, site.issuer],
            [try narrow.issue(.server(["api.test"])), narrow],
        ]
        for chain in chains {
            let result = try site.gate(
                AppFiles.android(AppFiles.androidDomain("api.test", [site.issuer.pin, site.root.pin])), chain: chain)
            #expect(result.verdicts[0]["reason"] == "untrusted" && result.code == 2)
        }
    }

    @Test func aLeakedKeyIsCriticalWhetherServedOrPinned() throws {
        for pin in site.pins {
            try site.configure("compromised_keys: [\"\(pin)\"]")
            #expect(try site.scratch.json("gate --chain site.pem").problems == ["critical compromised-key"])
        }
    }

    @Test(arguments: [
        ("okhttp", "**.test", "refused"), ("okhttp-legacy", "**.test", "connects"),
        ("okhttp-legacy", "api.test:443", "refused"),
        ("okhttp", "other.test:443", "refused"), ("okhttp", "*.api.test", "connects"), ("generic", "*", "refused"),
    ])
    func patternsAreReadByTheirClient(client: String, pattern: String, outcome: String) throws {
        try site.configure(
            apps: "  - { name: a, pins: [\(inline([strayPin()], hosts: "\"\(pattern)\"", "client: \(client)"))] }")
        #expect(try site.scratch.json("gate --chain site.pem api.test").outcomes == [outcome])
    }
}

import Foundation
import Lab
import Model
import Support
import Testing

@testable import Samples

struct ReleaseGateTests {
    let site = try! Site()
    let cdn = AppFiles.androidDomain("cdn.test", [strayPin(1), strayPin(2)])

    init() throws {
        try build("old", AppFiles.androidDomain("api.test", site.pins) + cdn)
        try site.scratch.write("backup.key", site.backup.pem)
        try site.scratch.write("next.key", try LabKey().pem)
    }

    func build(_ name: String, _ domains: String) throws {
        try site.scratch.write(name + ".xml", AppFiles.android(domains))
    }

    func lint(_ flags: String = "--chain site.pem --ca-file roots.pem") throws -> Finished {
        try site.scratch.json("lint new.xml --previous old.xml \(flags)")
    }

    @Test func aBuildWithTheSamePinsPassesWhateverIsWrongWithTheServers() throws {
        try site.scratch.shell("cp old.xml new.xml")

        try site.configure(
            apps: "  - { name: other, pins: lost.xml }",
            "endpoints: [{ host: api.test, renewal: /nonexistent, backup_keys: [backup.key] }, { host: x.test, next_key: lost.key }]"
        )
        #expect(try lint("--chain site.pem --at \((Date() + 88 * .day).day)").code == 0)
    }

    @Test func aHostThatLostItsPinsFailsEveryGate() throws {
        try build("new", AppFiles.androidDomain("api.test", site.pins))
        try site.configure(apps: "  - { name: shop, pins: old.xml }", "endpoints: [{ host: cdn.test, watch: false }]")
        let server = try LabServer(site.chain)
        for result in [
            try lint(), try site.scratch.json("inspect --diff old.xml new.xml"),
            try site.scratch.json("check --config pinwatch.yaml --app new.xml --connect \(server.address)"),
        ] {
            #expect(result.problems == ["warning host-unpinned"])
            #expect(result.findings("host-unpinned").texts("host") == ["cdn.test"])
        }
    }

    @Test func pinsThatHaveLapsedOrLostTheirSubdomainsCountAsLost() throws {
        try build("old", AppFiles.androidDomain("api.test", site.pins, subdomains: true) + cdn)
        try build(
            "new",
            AppFiles.androidDomain("api.test", site.pins)
                + AppFiles.androidDomain("cdn.test", [strayPin(1), strayPin(2)], expires: "2020-01-01"))
        #expect(try lint().findings("host-unpinned").texts("host") == ["api.test", "cdn.test"])
    }

    @Test func aSubdomainThatIsExemptedCountsAsLost() throws {
        let wide = AppFiles.androidDomain("api.test", site.pins, subdomains: true)
        try build("old", wide)
        try build("new", wide + AppFiles.androidDomain("pay.api.test", []))
        #expect(try lint().findings("host-unpinned")[0]["message"].text.contains("pay.api.test"))
    }

    @Test func onePlatformsPinsMakeUpForNoneOfTheOthers() throws {
        try site.scratch.write("new/Info.plist", AppFiles.ats(AppFiles.atsDomain("api.test", leaf: site.pins)))
        try site.scratch.shell("cp -r new old")
        try site.scratch.write("old/res/xml/pins.xml", AppFiles.android(AppFiles.androidDomain("api.test", site.pins)))
        #expect(
            try site.scratch.json("lint new --previous old").findings("host-unpinned").texts("host") == ["api.test"])
    }

    @Test(arguments: [(".certificatePinner(p)", 0), ("", 1)])
    func aPinnerThatNoClientIsGivenWarns(call: String, warnings: Int) throws {
        let pinner = #"val p = CertificatePinner.Builder().add("api.test", "sha256/\#(site.leaf.pin)").build()"#
        try site.scratch.write("old/Net.kt", pinner)
        try site.scratch.write("new/Net.kt", pinner + "\nval c = OkHttpClient.Builder()\(call).build()")
        #expect(try site.scratch.json("lint new --previous old").findings("pinning-bypassed").count == warnings)
    }

    @Test func aDroppedPinIsALockoutOnTheServedChainAndADoubtWithoutOne() throws {
        try build("new", AppFiles.androidDomain("api.test", [site.backup.pin, strayPin(3)]) + cdn)
        #expect(try lint().problems == ["critical lockout"])
        #expect(try lint().findings("lockout")[0]["fix"].text.hasPrefix("Do not ship this build"))
        #expect(try lint("").problems == ["warning pin-dropped"])
    }

    @Test(arguments: [("--chain site.pem", "critical lockout"), ("", "warning lockout")])
    func theNextAndBackupKeysMustBePinned(flags: String, problem: String) throws {
        try site.scratch.shell("cp old.xml new.xml; openssl genpkey -algorithm ed25519 >spare.key")
        try site.configure("endpoints: [{ host: api.test, next_key: next.key, backup_keys: [spare.key] }]")
        #expect(try lint(flags).problems == [problem, "warning backup-not-pinned"])
    }
}

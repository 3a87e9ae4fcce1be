import Glibc
import Lab
import Testing

@testable import Samples

/// Gaps that nobody would see in an exit code reach the channels, and end when they are mended.
struct GapAlertTests: UsualWatchedSite {
    let setUp = try! UsualSetUp()

    init() throws {
        try configure()
        try site.scratch.write("new", chain: try site.renewed(key: site.leaf.key))
    }

    func hook() throws -> Finished {
        try site.scratch.withoutPrivilege("hook --chain new.pem --key new.key --install-to tls --format json")
    }

    @Test(arguments: [
        "mkdir -m 500 tls", "touch tls", "mv new.key lost.key", "cp new.pem lost.pem; truncate -s 300 new.pem",
    ])
    func aHookThatCouldNotInstallSaysSoUntilItCan(fault: String) throws {
        try site.scratch.shell("cp new.pem good.pem; cp new.key good.key; \(fault)")
        #expect(try hook().code == 3)
        #expect(receiver.alerts() == ["firing hook-failed"])
        try site.scratch.shell("rm -rf tls; cp good.pem new.pem; cp good.key new.key")
        #expect(try hook().code == 0)
        #expect(receiver.alerts() == ["firing hook-failed", "resolved hook-failed"])
    }

    @Test func aRenewalThatKeepsTheKeyIsInstalledOverLostPinsAndTold() throws {
        try #require(try site.scratch.pinwatch("hook --chain site.pem --key site.key --install-to tls").code == 0)
        try configure(apps: "  - { name: shop, pins: Info.plist }")
        try site.scratch.write("Info.plist", AppFiles.plist(""))
        #expect(try hook().json["decisions"][0]["action"] == "installed")
        try site.scratch.write("Info.plist", AppFiles.ats(AppFiles.atsDomain("api.test", leaf: site.pins)))
        #expect(try site.scratch.json("check --notify").code == 0)
        #expect(receiver.alerts() == ["firing pins-missing", "resolved pins-missing"])
    }

    @Test(arguments: [("app: shop,", 0), ("", 1)] as [(String, Int32)])
    func onlyAWaiverThatNamesTheAppSaysThatItPinsNothing(app: String, code: Int32) throws {
        try site.scratch.write("Info.plist", AppFiles.plist(""))
        try configure(
            apps: "  - { name: shop, pins: Info.plist }",
            "waivers: [{ code: pins-missing, \(app) reason: it pins nothing }]")
        #expect(try site.scratch.json("check").code == code)
    }

    @Test func aRefusedReloadIsAWarningUntilOneSucceeds() throws {
        let daemon = try RunningDaemon(in: site.scratch)
        try daemon.waitFor(status: "ok")
        try site.scratch.write("pinwatch.yaml", "apps: [")
        daemon.process.send(SIGHUP)
        try daemon.waitFor(status: "warning")
        try configure()
        daemon.process.send(SIGHUP)
        try eventually("its end is told") { receiver.alerts() == ["firing reload-refused", "resolved reload-refused"] }
        try daemon.waitFor(status: "ok")
    }

    @Test func oneChannelWithoutItsSecretSilencesNoOther() throws {
        try site.configure(
            "endpoints: [{ host: api.test, connect: \"\(server.address)\" }]\nalerts: [{ type: slack, url_env: NO_URL }, { type: webhook, url: \"\(receiver.url)/hook\" }]"
        )
        try server.serve(try site.renewed())
        #expect(try site.scratch.json("check --notify").problems == ["critical lockout", "warning alert-not-sent"])
        #expect(receiver.alerts() == ["firing lockout"])
    }

    @Test(arguments: [
        "Le_Alt='no'\nLe_ForceNewDomainKey='", "Le_Alt='no'\nLe_ForceNewDomainKey=", "Le_Alt='no'\nLe_ForceNew",
        "Le_PreHook=''\nLe_PostHook=''\n",
    ])
    func anAcmeShFileThatIsCutShortIsNotReadAsKeyReuse(tail: String) throws {
        try site.acmeSh(site.chain, "")
        try site.scratch.write("acme/api.test_ecc/api.test.conf", "Le_Domain='api.test'\n" + tail)
        #expect(try site.scratch.pinwatch("renewal acme").err.contains("it may be truncated"))
    }
}

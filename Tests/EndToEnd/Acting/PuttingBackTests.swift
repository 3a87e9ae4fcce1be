import Foundation
import Lab
import Model
import Support
import System
import Testing

@testable import Samples

/// Which pair the hook puts back in a client's files, and what becomes of the hold.
struct PuttingBackTests {
    @Test func itSkipsAPairThatGotPastTheHook() throws {
        let host = try FiledSite().guarded()
        try host.issue(try host.site.renewed())
        try host.renew(to: try host.site.renewed())
        #expect(try host.has(host.first))
    }

    @Test func itTakesTheNewestThatPasses() throws {
        let host = try FiledSite().guarded()
        let second = try host.sameKey()
        try host.renew(to: second)
        try host.renew(to: try host.site.renewed())
        #expect(try host.has(second))
    }

    enum Flaw: CaseIterable { case leaked, expired, emptyKey, newLineage }

    @Test(arguments: Flaw.allCases)
    func withNoSoundPairItChangesNothingAndAlerts(flaw: Flaw) throws {
        let host = try FiledSite(days: flaw == .expired ? -90 ... -1 : -30...60)
        try host.shell("install \(repository)/systemd/certbot-deploy-hook \(FiledSite.hooks)/+pinwatch")
        switch flaw {
        case .leaked: try host.shell("echo 'compromised_keys: [\"\(host.site.leaf.pin)\"]' >>\(UnguardedHost.config)")
        case .emptyKey: try host.shell(": >\(FiledSite.live)/privkey.pem")
        case .newLineage: try host.shell("rm -r \(FiledSite.home)/{live,archive}")
        case .expired: break
        }
        let (stray, conf) = (try host.site.renewed(), try host.scratch.read(FiledSite.conf))
        let said = try host.renew(to: stray)
        #expect(try host.has(stray))
        #expect(try host.scratch.read(FiledSite.conf) == conf)
        #expect(!host.told.isEmpty, "\(said)")
        #expect(!said.contains("nobody is affected"))
    }

    @Test func aDeletedLineagesPairDoesNotComeBack() throws {
        let host = try FiledSite().guarded()
        try host.shell("rm -r \(FiledSite.home)/{live,archive}")
        let stray = try host.site.renewed()
        try host.renew(to: stray)
        #expect(try host.has(stray))
    }

    @Test func theRefusedPairOutlastsCertbotsArchiveAndCanBeForced() throws {
        let host = try FiledSite().guarded()
        let stray = try host.site.renewed()
        try host.scratch.write("etc/own", "#!/bin/sh\ncat $RENEWED_LINEAGE/cert.pem >\(host.scratch["copy"])\n")
        try host.shell("install etc/own \(FiledSite.hooks)/copy")
        try host.renew(to: stray)
        #expect(try host.scratch.read("copy") == host.first[0].pem)
        try host.shell("truncate -s 0 \(FiledSite.home)/archive/api.test/*2.pem")

        #expect(try host.pinwatch("hook api.test").out.contains("was held back"))
        #expect(try host.has(host.first))
        try host.pinwatch("hook --force")
        #expect(try host.has(stray))
        #expect(try host.scratch.read("copy") == stray[0].pem)
        #expect(try host.json("renewal").findings("renewal-blocked") == [])
    }

    @Test func aPairThatWasKeptAsideGoesInOnceItIsPinned() throws {
        let host = try FiledSite().guarded()
        let next = try host.site.renewed()
        try host.renew(to: next)
        try host.configure(pins: "[\(inline(host.site.pins + [next[0].pin]))]")
        #expect(try host.pinwatch("hook api.test").code == 0)
        #expect(try host.has(next))
    }

    /// As under `--dry-run --run-deploy-hooks`.
    @Test func seeingTheRestoredPairAgainDoesNotEndTheHold() throws {
        let host = try FiledSite().guarded()
        try host.renew(to: try host.site.renewed())
        try host.runHooks()
        #expect(try host.json("check --notify").problems == ["critical renewal-blocked"])
        #expect(host.told == ["HELD"])
        let renewed = try host.sameKey()
        try host.renew(to: renewed)
        try host.server.serve(renewed)
        #expect(try host.json("check --notify").problems == [])
        #expect(host.told == ["HELD", "RESOLVED"])
    }

    @Test func nobodyIsSaidToBeUnaffectedUnlessAProbeHasSeenIt() throws {
        let host = try FiledSite().guarded()
        #expect(try host.renew(to: try host.site.renewed()).contains("nobody is affected"))
        try host.configure(pins: "moved/Info.plist")
        #expect(try host.pinwatch("check").out.contains("HELD api.test: a renewal was stopped."))
        try host.configure()
        let stray = try host.site.renewed()
        try host.server.serve(stray)
        let said = try host.renew(to: stray)
        #expect(said.contains("HELD api.test: a renewal was stopped."), "\(said)")
        #expect(try host.pinwatch("renewal").out.contains("HELD api.test: a renewal was stopped."))
    }

    @Test func aSettingThatItCannotMendIsNamed() throws {
        let host = try FiledSite().guarded()
        try host.scratch.write(FiledSite.home + "/cli.ini", "key-type = rsa\nrsa-key-size = 3072\n")
        let said = try host.renew(to: try host.site.renewed(key: try LabKey(.rsa(bits: 2048))))
        #expect(try host.has(host.first))
        #expect(said.contains("cli.ini"), "\(said)")
        #expect(!said.contains("will renew it with its key"))
    }

    @Test func aNewLineageBesideAGuardedOneGetsThatOnesPair() throws {
        let host = try FiledSite().guarded()
        try host.shell("grep -v reuse_key \(FiledSite.conf) >\(FiledSite.home)/renewal/api.test-0001.conf")
        try host.issue(try host.site.renewed(), name: "api.test-0001")
        try host.runHooks(name: "api.test-0001")
        #expect(try host.scratch.read(FiledSite.live + "-0001/privkey.pem") == host.first[0].key.pem)
        #expect(host.told == ["HELD"])
    }

    @Test func aCAThatIsSetForEveryOrderIsNamed() throws {
        let host = try FiledSite().guarded()
        try host.shell("echo 'server = https://127.0.0.1:1/' | tee \(FiledSite.home)/cli.ini >>\(FiledSite.conf)")
        #expect(try host.renew(to: try host.underStrangeRoot()).contains("cli.ini:1 chooses the CA"))
    }

    @Test func itNeedsNoStateFile() throws {
        let host = try FiledSite().guarded()
        try host.shell("rm -r var/lib/pinwatch; touch var/lib/pinwatch")
        try host.renew(to: try host.site.renewed())
        #expect(try host.has(host.first))
        #expect(host.told.contains("HELD"))
    }

    @Test(arguments: [nil, "moved/Info.plist"])
    func anotherCertificateOfTheMachineIsLeftAlone(pins: String?) throws {
        let host = try FiledSite().guarded()
        try host.configure(pins: pins)
        try host.shell("cp \(FiledSite.conf) \(FiledSite.home)/renewal/blog.test.conf")
        let blog = try host.site.renewed(names: ["blog.test"])
        try host.issue(try host.site.renewed(names: ["blog.test"]), name: "blog.test")
        try host.issue([blog[0]], name: "blog.test")
        try host.runHooks(name: "blog.test")
        #expect(try host.scratch.read(FiledSite.home + "/live/blog.test/cert.pem") == blog[0].pem)
        #expect(host.told == [])
    }

    @Test func aFailedThenIsTriedAgainByTheTimer() throws {
        let host = try FiledSite()
        let (folder, flag) = (host.scratch["tls"], host.scratch["down"])
        try host.configure(endpoint: "install_to: \(folder), then: 'test ! -e \(flag)'")
        try host.guarded().shell("touch down")
        let renewed = try host.sameKey()
        try host.renew(to: renewed)
        #expect(try host.scratch.read("tls/fullchain.pem") == host.first.pem)
        try host.shell("rm down; pinwatch check --notify || :")
        #expect(try host.scratch.read("tls/fullchain.pem") == renewed.pem)
    }
}

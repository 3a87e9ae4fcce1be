import Foundation
import Lab
import Model
import Support
import System
import Testing

@testable import Samples

struct RollbackTests {
    /// The client has made a new key, the server has taken it, and the CA is down.
    func rekeyed(_ client: UnguardedHost.Client = .certbot, _ server: UnguardedHost.Layout = .nginx) throws
        -> UnguardedHost
    {
        let host = try UnguardedHost(client, server)
        try host.renew()
        try host.reload()
        try eventually("the new key is served") { try host.servedPin() != host.pins[0] }
        return host
    }

    @Test(arguments: [UnguardedHost.Client.certbot, .dehydrated])
    func theClientThenRenewsWithThatKey(client: UnguardedHost.Client) throws {
        let host = try rekeyed(client)
        let before = try host.snapshot()
        try host.succeed("rollback api.test --dry-run")
        #expect(try host.snapshot() == before)
        try host.succeed("rollback api.test")
        #expect(try host.json("check").problems == [])
        #expect(try host.json("rollback api.test").json["result"] == "unchanged")
        let restored = try host.clientsLeaf()
        #expect(try host.renew().code == 0)
        #expect(try host.clientsLeaf() != restored && host.pin(host.files.chain) == host.pins[0])
    }

    @Test func aLeakedKeyNeverComesBackAndTheBackupIsNamed() throws {
        let host = try rekeyed()
        try host.scratch.shell(
            """
            echo 'compromised_keys: ["\(host.pins[0])"]' >>etc/pinwatch/pinwatch.yaml
            sed -i 's|^    renewal:.*|&\\n    backup_keys: [../../backup.key]|' etc/pinwatch/pinwatch.yaml
            """)
        let before = try host.snapshot()
        let result = try host.pinwatch("rollback api.test")
        #expect(try result.code == 2 && host.snapshot() == before)
        let way = try #require(result.out.firstMatch(of: /`pinwatch (rotate switch .*)`/)?.1)
        try host.succeed(String(way))
        try host.waitUntilServing(host.pins[1])
    }

    @Test func anAddressThatIsStillWrongIsNamed() throws {
        let host = try rekeyed()
        let other = try LabServer([try LabCertificate(.server(["api.test"]))])
        let result = try host.pinwatch("rollback api.test --connect \(other.address) --connect 127.0.0.1:\(host.port)")
        #expect(result.code == 1 && result.out.contains("\(other.address) was not seen to serve it"))
        try host.waitUntilServing(host.pins[0])
    }

    /// strace kills it at its Nth rename, which is how every file and link is put in place.
    @Test(arguments: ["rollback api.test", "guard --apply"])
    func aKillAtAnyStepLeavesAServerThatCanRestart(command: String) throws {
        let host = command.hasPrefix("guard") ? try UnguardedHost() : try rekeyed()
        try host.scratch.shell("mkdir var; cp -a etc etc.before")
        // LeakSanitizer does not work under strace.
        let noLeakCheck = "ASAN_OPTIONS=\"$ASAN_OPTIONS detect_leaks=0\""
        var kills = 0
        for step in 1... {
            try host.scratch.shell("rm -rf etc var/*; cp -a etc.before etc")
            let trace = "strace -f -b execve -o /dev/null -e trace=/^rename -e inject=/^rename:signal=KILL:when=\(step)"
            let killed = try host.scratch.run(
                ["sh", "-c", "\(noLeakCheck) \(trace) \(pinwatchPath) \(command)"],
                environment: host.environment)
            guard killed.code != 0 else { break }
            try #require(killed.out.isEmpty && step < 100, "\(killed.out)\(killed.err)")
            kills += 1
            #expect(try host.canRestart(), "step \(step)")
            try host.succeed(command)
            #expect(try host.json("renewal").problems == [], "step \(step)")
        }
        #expect(kills > 8)
    }

    @Test(arguments: [true, false])
    func anAddedNameStopsItOnlyIfAnAppPinsThat(isPinned: Bool) throws {
        let host = try FiledSite()
        try host.configure(pins: "[\(inline(host.site.pins, hosts: isPinned ? "api.test, www.test" : "api.test"))]")
        try host.issue(try host.site.renewed(names: ["api.test", "www.test"]))
        let result = try host.pinwatch("rollback api.test")
        #expect(result.code == (isPinned ? 2 : 1))
        #expect(result.out.contains("lacks www.test"), "\(result.out)")
        #expect(try host.has(host.first) == !isPinned)
    }

    @Test func withUnknownPinsItStaysOnTheServedKeyAfterAHold() throws {
        let host = try FiledSite().guarded()
        try host.configure(pins: "moved/Info.plist")
        try host.renew(to: try host.site.renewed())
        for _ in 0..<2 {
            #expect(try host.pinwatch("rollback api.test").code == 1)
            #expect(try host.has(host.first))
        }
    }

    @Test(arguments: [true, false])
    func withUnknownPinsItGoesBackOnlyToAKeyThatWasServed(wasSeen: Bool) throws {
        let host = try FiledSite()
        try host.configure(pins: "moved/Info.plist")
        if wasSeen { try host.pinwatch("check --notify") }
        let (unserved, present) = (try host.site.renewed(), try host.site.renewed())
        for chain in [unserved, present] { try host.issue(chain) }
        try host.server.serve(present)
        let result = try host.pinwatch("rollback api.test --dry-run --format json")
        #expect(result.code == (wasSeen ? 1 : 2))
        #expect(result.json["pins"].list.map(\.text) == (wasSeen ? [host.site.leaf.pin.base64] : []))
    }

    @Test func aStoppedServerAndAnUnreadableOneDoNotStopIt() throws {
        let host = try FiledSite()
        let live = host.scratch[FiledSite.live]
        try host.scratch.write(
            "etc/nginx/nginx.conf",
            "http { server { ssl_certificate \(live)/fullchain.pem; ssl_certificate_key \(live)/privkey.pem; } }")
        try host.scratch.write("etc/apache2/apache2.conf", "Include gone.conf\n")
        try host.issue(try host.site.renewed())
        #expect(try host.pinwatch("rollback api.test").code == 0)
        #expect(try host.has(host.first))
    }

    @Test func aFileThatAnotherCertificateSharesIsNotWritten() throws {
        let host = try FiledSite()
        let issuer = try host.site.root.issue(.authority("Test Issuing 2"))
        let present = [try issuer.issue(.server(["api.test"])), issuer]
        try host.issue(present)
        try host.scratch.write("api", chain: [present[0]])
        try host.scratch.write("blog", chain: [try issuer.issue(.server(["blog.test"]))])
        try host.scratch.write("issuer.pem", issuer.pem)
        let sites = ["api", "blog"].map {
            "<VirtualHost *>\nSSLCertificateFile \(host.scratch[$0]).pem\nSSLCertificateKeyFile \(host.scratch[$0]).key\nSSLCertificateChainFile \(host.scratch["issuer.pem"])\n</VirtualHost>\n"
        }
        try host.scratch.write("etc/apache2/apache2.conf", sites.joined())
        let result = try host.pinwatch("rollback api.test")
        #expect(result.code == 1)
        #expect(result.out.contains("another certificate uses"))
        #expect(try host.scratch.read("issuer.pem") == issuer.pem)
        #expect(try host.scratch.read("api.pem") == present[0].pem)
    }

    @Test func itStopsNoServerThatCouldNotStartAgain() throws {
        let host = try rekeyed(.certbot, .standalone)
        try host.scratch.write("etc/nginx/sites-enabled/typo", "sever {}\n")
        let result = try host.pinwatch("rollback api.test")
        #expect(result.code == 1)
        #expect(result.out.contains("hooks that may stop and start it were not run"))
        #expect(isListening(host.port))
    }

    @Test func itGoesByTheLastGoodConfig() throws {
        let host = try FiledSite().guarded()
        try host.issue(try host.site.renewed())
        #expect(
            try host.shell("echo 'alertz: []' >>\(UnguardedHost.config); pinwatch rollback api.test").contains("alertz")
        )
        #expect(try host.has(host.first))
    }

    @Test(arguments: [
        ("certbot renew && touch RAN", true), ("if certbot renew; then touch RAN; fi", false),
    ])
    func itRunsWhatTheSchedulesLineRunsNext(line: String, isRun: Bool) throws {
        let host = try FiledSite()
        try host.scratch.write(
            "etc/crontab", "0 3 * * * \(Account.current.name) \(line.replacing("RAN", with: host.scratch["ran"]))\n")
        try host.issue(try host.site.renewed())
        try host.shell("pinwatch rollback api.test")
        #expect(Files.exists(host.scratch["ran"]) == isRun)
    }

    @Test func anInterruptedOneIsInTheHistory() throws {
        let host = try FiledSite()
        try host.configure(endpoint: "then: 'kill -KILL $PPID'")
        try host.issue(try host.site.renewed())
        #expect(try host.pinwatch("rollback api.test").code == 128 + SIGKILL)
        let messages = try host.json("history").json["entries"].list.texts("message")
        #expect(messages.map { $0.hasPrefix("It was begun, and has not ended.") } == [true])
    }

    @Test func aDryRunOnCaddyFailsAsTheRealOneDoes() throws {
        let host = try FiledSite(hasCertbot: false)
        try host.scratch.write("caddy/certificates/ca/api.test/api.test.crt", host.first.pem)
        try host.scratch.write("caddy/certificates/ca/api.test/api.test.key", host.first[0].key.pem)
        for flag in ["", " --dry-run"] {
            let result = try host.pinwatch("rollback api.test --renewal caddy" + flag)
            #expect(result.code == 3)
            #expect(result.err.contains("pinwatch cannot change the files"))
        }
    }

    @Test func anotherSitesWildcardIsLeftAlone() throws {
        let site = try Site(names: ["api.shop.test"])
        try site.certbot(versions: [site.chain], name: "api.shop.test")
        try site.certbot(versions: [try site.renewed(names: ["*.shop.test"])], name: "wild")
        try site.configure(apps: "  - { name: shop, pins: [\(inline(site.pins, hosts: "api.shop.test"))] }")
        let result = try site.scratch.json(
            "rollback api.shop.test --renewal le --dry-run", environment: ["PINWATCH_ROOT": site.scratch.path])
        #expect(result.code == 0 && result.json["pins"].list.count == 1)
    }

    @Test func thePinsDecideAlsoWhereTheDevicesRefuseEveryChain() throws {
        let site = try Site()
        try site.certbot(versions: [try site.renewed(), site.chain, try site.renewed()])
        try site.scratch.write(
            "pinwatch.yaml", "apps: [{ name: shop, devices: android-13, pins: [\(inline(site.pins))] }]")
        let environment = ["PINWATCH_ROOT": site.scratch.path, "SSL_CERT_FILE": site.scratch["roots.pem"]]
        let result = try site.scratch.json("rollback api.test --renewal le --dry-run", environment: environment)
        #expect(result.code == 1 && result.json["pins"][0].text == site.leaf.pin.base64)
    }

    @Test func aKeyThatHAProxyKeepsBesideItsCertificateStaysThere() throws {
        let host = try rekeyed(.certbot, .haproxy)
        try host.scratch.shell(
            "cd etc/haproxy; cat \(host.files.chain) >api.pem; install -m 600 \(host.files.key) api.pem.key")
        try host.succeed("rollback api.test")
        #expect(try !host.scratch.read("etc/haproxy/api.pem").contains("PRIVATE KEY"))
        #expect(try host.pin("etc/haproxy/api.pem.key") == host.pins[0])
    }
}

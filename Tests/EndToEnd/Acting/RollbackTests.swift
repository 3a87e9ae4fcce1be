import Foundation
import Lab
import Model
import Support
import Testing

struct RollbackTests {
    /// The client has made a new key, the server has taken it, and the CA is down.
    func rekeyed(_ client: UnguardedHost.Client = .certbot, _ server: UnguardedHost.Server = .nginx) throws
        -> UnguardedHost
    {
        let host = try UnguardedHost(client, server)
        try host.renew()
        try host.reload()
        try eventually("the new key is served") { try host.servedPin() != host.pins[0] }
        return host
    }

    @Test(arguments: [
        (UnguardedHost.Client.certbot, UnguardedHost.Server.nginx), (.certbot, .apache), (.certbot, .haproxy),
        (.dehydrated, .nginx),
    ])
    func theOutagesCommandEndsItWithTheCADown(client: UnguardedHost.Client, server: UnguardedHost.Server) throws {
        let host = try rekeyed(client, server)
        host.pebble = nil
        let lines = try host.pinwatch("check" + host.connect).out.lines
        #expect(lines[0].hasPrefix("OUTAGE api.test"))
        let command = try #require(lines[1].removingPrefix("    run     pinwatch ")) + host.connect
        let before = try host.snapshot()
        try host.succeed(command + " --dry-run")
        #expect(try host.snapshot() == before)

        try host.succeed(command)
        try host.waitUntilServing(host.pins[0])
        #expect(try host.canRestart())
        #expect(try host.json("check" + host.connect).problems == [])
        #expect(try host.json("renewal").json["renewals"][0]["nextPin"].text == host.pins[0])
        #expect(try host.json(command).json["result"] == "unchanged")
    }

    @Test(arguments: [UnguardedHost.Client.certbot, .dehydrated])
    func theClientThenRenewsWithThatKey(client: UnguardedHost.Client) throws {
        let host = try rekeyed(client)
        try host.succeed("rollback api.test" + host.connect)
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
        let result = try host.pinwatch("rollback api.test" + host.connect)
        #expect(try result.code == 2 && host.snapshot() == before)
        let way = try #require(result.out.firstMatch(of: /`pinwatch (rotate switch .*)`/)?.1)
        try host.succeed(String(way) + host.connect)
        try host.waitUntilServing(host.pins[1])
    }

    @Test func anAddressThatIsStillWrongIsNamed() throws {
        let host = try rekeyed()
        let other = try LabServer([try LabCertificate(.server(["api.test"]))])
        let result = try host.pinwatch("rollback api.test --connect \(other.address)" + host.connect)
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
                ["sh", "-c", "\(noLeakCheck) \(trace) \(pinwatchPath) \(command)\(host.connect)"],
                environment: host.environment)
            guard killed.code != 0 else { break }
            try #require(killed.out.isEmpty && step < 100, "\(killed.out)\(killed.err)")
            kills += 1
            #expect(try host.canRestart(), "step \(step)")
            try host.succeed(command + host.connect)
            #expect(try host.json("renewal").problems == [], "step \(step)")
        }
        #expect(kills > 8)
    }

    @Test func aCertificateThatLacksALaterNameIsNotPutBack() throws {
        let site = try Site()
        try site.certbot(versions: [site.chain, try site.renewed(names: ["api.test", "www.test"])])
        try site.configure()
        let result = try site.scratch.pinwatch(
            "rollback api.test --renewal le --dry-run", environment: ["PINWATCH_ROOT": site.scratch.path])
        #expect(result.code == 2 && result.out.contains("lacks www.test") && result.out.contains("privkey1.pem"))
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
        try host.succeed("rollback api.test" + host.connect)
        #expect(try !host.scratch.read("etc/haproxy/api.pem").contains("PRIVATE KEY"))
        #expect(try host.pin("etc/haproxy/api.pem.key") == host.pins[0])
    }
}

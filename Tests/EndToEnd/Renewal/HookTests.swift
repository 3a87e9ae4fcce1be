import Foundation
import Lab
import Support
import System
import Testing

@testable import Samples

struct HookTests {
    let site = try! Site()

    init() throws {
        try site.configure()
        try site.scratch.shell("mkdir tls && cp site.pem tls/fullchain.pem && install -m 640 site.key tls/privkey.pem")
    }

    func hook(_ chain: [LabCertificate], _ flags: String..., key: LabKey? = nil) throws -> Finished {
        try site.scratch.write("acme/new.pem", chain.pem)
        try site.scratch.write("acme/new.key", (key ?? chain[0].key).pem)
        let environment = ["LEGO_HOOK_CERT_PATH": "acme/new.pem", "LEGO_HOOK_CERT_KEY_PATH": "acme/new.key"]
        return try site.scratch.run(
            [pinwatchPath, "hook", "--install-to", "tls", "--format", "json"] + flags, environment: environment)
    }

    func isInstalled(_ chain: [LabCertificate]) throws -> Bool {
        try site.scratch.read("tls/fullchain.pem") == chain.pem
            && site.scratch.read("tls/privkey.pem") == chain[0].key.pem
    }

    @Test func aSafeRenewalIsInstalledAndTheEarlierPairKept() throws {
        let chain = try site.renewed(key: site.backup)
        let result = try hook(chain, "--then", "cp tls/fullchain.pem reloaded")
        #expect(try result.code == 0 && result.problems == ["warning key-not-reused"] && isInstalled(chain))
        #expect(try site.scratch.read("reloaded") == chain.pem)
        #expect(
            try site.scratch.shell("cat tls/pairs/000001-*/privkey.pem; stat -Lc %a tls/privkey.pem") == site.leaf.key
                .pem + "640\n")
        #expect(!result.out.contains(site.backup.pem.lines[1]))
    }

    @Test func aFailedReloadPutsTheEarlierPairBack() throws {
        let result = try hook(
            try site.renewed(key: site.leaf.key), "--then", "echo x >>runs; cmp tls/fullchain.pem site.pem")
        #expect(try result.code == 2 && isInstalled(site.chain) && site.scratch.read("runs") == "x\nx\n")
        #expect(result.json["decisions"][0]["action"] == "rolled-back")
    }

    @Test func forceOverridesAllButAMismatchedKey() throws {
        let chain = try site.renewed()
        #expect(
            try hook(chain, "--then", "touch reloaded").problems.isSuperset(of: [
                "critical lockout", "critical renewal-blocked",
            ]))
        #expect(try hook(chain, "--force", key: site.backup).problems.contains("critical key-mismatch"))
        #expect(try isInstalled(site.chain) && !Files.exists(site.scratch["reloaded"]))
        #expect(try hook(chain, "--force").json["decisions"][0]["forced"] == true && isInstalled(chain))
    }

    @Test func anInvalidChainIsHeldBack() throws {
        #expect(try hook([try site.renewed(key: site.leaf.key)[0]]).code == 2 && isInstalled(site.chain))
    }

    @Test func usersWhoAreAlreadyLostNeverBlock() throws {
        let releases = [
            ("1", [strayPin()], "share: 30"), ("2", [site.leaf.pin], "status: retired"), ("3", site.pins, "share: 70"),
        ]
        let lines = releases.map { "{ version: \($0), pins: [\(inline($1))], \($2) }" }
        try site.configure(apps: "  - { name: shop, releases: [\(lines.joined(separator: ", "))] }")
        let chain = try site.renewed(key: site.backup)
        #expect(try hook(chain).code == 0 && isInstalled(chain))
    }

    @Test func anExpiredCopyDoesNotExcuseANewKey() throws {
        let request = LabCertificate.Request.server(["api.test"]).valid(from: Date() - 90 * .day, to: Date() - .day)
        try site.scratch.write(
            "tls/fullchain.pem", [try site.issuer.issue(request, key: site.leaf.key), site.issuer].pem)
        #expect(try hook(try site.renewed()).json["decisions"][0]["action"] == "held-back")
    }

    @Test func anUnknownReleaseBlocksOnlyAChangeOfKey() throws {
        try site.configure(apps: "  - { name: shop, pins: absent.plist }")
        #expect(try hook(try site.renewed()).code == 2 && isInstalled(site.chain))
        let chain = try site.renewed(key: site.leaf.key)
        #expect(try hook(chain).code == 3 && isInstalled(chain))
    }

    @Test func anotherSitesCertificateStaysOutAndAnUnpinnedOneGoesIn() throws {
        let other = try site.renewed(names: ["blog.test"])
        #expect(try hook(other, "--force").code == 0 && isInstalled(site.chain))
        try site.configure(apps: "  - { name: shop, pins: [\(inline(site.pins, hosts: "pay.test"))] }")
        let chain = try site.renewed()
        #expect(try hook(chain).code == 0 && isInstalled(chain))
    }

    @Test func itProbesOnlyWhenToldToWait() throws {
        let connections = Locked(0)
        let counter = try Listener { _ in connections.withLock { $0 += 1 } }
        #expect(try hook(try site.renewed(key: site.leaf.key), "--connect", "\(counter.address)").code == 0)
        #expect(connections.withLock { $0 } == 0)
        let chain = try site.renewed(key: site.leaf.key)
        let (fresh, stale) = (try LabServer(chain), try LabServer(site.chain))
        let result = try hook(chain, "--wait", "0.2", "--connect", "\(fresh.address)", "--connect", "\(stale.address)")
        #expect(result.findings("not-deployed").texts("address") == ["\(stale.address)"])
    }

    @Test func aServerThatBypassesTheCopyIsNoticed() throws {
        let chain = try site.renewed()
        let server = try LabServer(chain)
        #expect(
            try hook(chain, "--wait", "1", "--connect", "\(server.address)").problems.contains(
                "warning hook-ineffective"))
    }

    @Test func withoutAFolderOrAGuardItPutsBackFromCertbotsArchive() throws {
        try site.certbot(versions: [site.chain, try site.renewed()])
        let result = try site.scratch.json(
            "hook --connect 127.0.0.1:\(try freePort())",
            environment: ["RENEWED_LINEAGE": site.scratch["le/live/api.test"]])
        #expect(result.problems == ["critical lockout", "warning key-not-reused", "critical renewal-blocked"])
        #expect(try site.scratch.read("le/live/api.test/privkey.pem") == site.leaf.key.pem)
    }

    @Test func acmeShNamesItsFilesInTheEnvironment() throws {
        let result = try site.scratch.json(
            "hook", environment: ["CERT_FULLCHAIN_PATH": "site.pem", "CERT_KEY_PATH": "site.key"])
        #expect(result.code == 0 && result.outcomes == ["connects"])
    }

    @Test(arguments: [
        "this_hookscript_is_broken__x", "generate_csr api.test dir", "deploy_challenge api.test -token --value",
    ])
    func otherEventsOfDehydratedAreSilentEvenWithABadConfig(event: String) throws {
        try site.scratch.write("pinwatch.yaml", "[")
        let result = try site.scratch.pinwatch("hook \(event)")
        #expect(result.code == 0 && result.out + result.err == "")
    }

    @Test func twentyHooksAtOnceLeaveAPairAndAWholeRecord() throws {
        let running = try (0..<20).map { index in
            try site.scratch.write(
                "c\(index)", chain: try site.renewed(key: index % 2 == 0 ? site.backup : site.leaf.key))
            let flags = "hook --chain c\(index).pem --key c\(index).key --install-to tls --state state.db"
            return try site.scratch.start([pinwatchPath] + flags.split(separator: " ").map(String.init))
        }
        #expect(try running.map { try $0.wait().code } == running.map { _ in 0 })
        #expect(try site.scratch.json("history --state state.db").json["entries"].list.count == 20)
        #expect(try site.scratch.pinwatch("gate --chain tls/fullchain.pem --key tls/privkey.pem").code == 0)
    }

    @Test(arguments: ["truncate -s 200 tls/fullchain.pem", "rm tls/*"], [true, false])
    func aRenewalThatWasHeldBackExcusesNoOther(damage: String, keepsRefusedKey: Bool) throws {
        let held = try site.renewed()
        let next = try site.renewed(key: keepsRefusedKey ? held[0].key : nil)
        try site.certbot(versions: [site.chain, held, next])
        try site.scratch.shell(damage)
        let result = try site.scratch.json(
            "hook --install-to tls", environment: ["RENEWED_LINEAGE": "le/live/api.test"])
        #expect(result.json["decisions"][0]["action"] == "held-back")
    }

    @Test func aKeyWhoseHalvesDifferIsNotInstalled() throws {
        try site.scratch.write("new", chain: try site.renewed(key: site.leaf.key))
        try site.scratch.shell("openssl ec -in new.key -outform DER -out key.der")
        var der = try site.scratch.bytes("key.der")
        der[20] ^= 1
        try site.scratch.write("new.key", bytes: der)
        let result = try site.scratch.pinwatch("hook --chain new.pem --key new.key --install-to tls")
        #expect(result.err.contains("halves do not belong together"))
        #expect(try isInstalled(site.chain))
    }

    @Test(arguments: ["-newkey rsa:1024", "-newkey rsa:2048 -sha1 -CA site.pem -CAkey site.key"])
    func aWeakCertificateThatNoClientNeedsStopsNginxAndTheRenewal(flags: String) throws {
        try site.scratch.write("new", chain: try site.renewed(key: site.leaf.key))
        try site.scratch.shell("openssl req -x509 -nodes -keyout extra.key -subj /CN=Extra \(flags) >>new.pem")
        #expect(
            try site.scratch.json("hook --chain new.pem --key new.key --install-to tls").problems.contains(
                "critical unloadable-file"))
        #expect(try isInstalled(site.chain))
    }

    @Test func aPublicKeyIsNoKeyForAServer() throws {
        try site.scratch.shell("openssl pkey -in site.key -pubout -out site.pub")
        #expect(try site.scratch.json("gate --chain site.pem --key site.pub").problems == ["critical unloadable-file"])
    }

    @Test(arguments: ["https://api.test/v1", "api.test:443", "https://user:word@api.test"])
    func aHostThatIsWrittenAsAURLIsStillPinned(host: String) throws {
        try site.configure(apps: "  - { name: shop, pins: [\(inline(site.pins, hosts: "\"\(host)\""))] }")
        #expect(try hook(try site.renewed()).problems.contains("critical lockout"))
        try site.scratch.write(
            "get.sh", "curl --pinnedpubkey sha256//\(site.leaf.pin) https://\(host.removingPrefix("https://") ?? host)")
        #expect(try site.scratch.json("inspect get.sh").policies == ["api.test \(site.leaf.pin)"])
    }
}

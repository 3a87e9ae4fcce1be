import Foundation
import Lab
import Model
import Support
import System
import Testing

@testable import Samples

/// The open problems are the one truth, and only evidence ends them.
struct OpenProblemTests: UsualWatchedSite {
    let setUp = try! UsualSetUp()
    var scratch: Scratch { site.scratch }

    init() throws {
        try configure()
    }

    @Test func aDaemonShowsAnOpenOutageBeforeItsFirstProbeEnds() throws {
        try server.serve(try site.renewed())
        try scratch.pinwatch("check --notify")
        let silent = try Listener { _ in sleep(30) }
        try scratch.shell("sed -i 's/\(server.address)/\(silent.address)/' pinwatch.yaml")
        let daemon = try RunningDaemon(in: scratch)
        #expect(daemon.status.json["status"] == "critical")
        #expect(try daemon.get("/metrics").body.contains(/pinwatch_findings\{[^}]*code="lockout"/))
        withExtendedLifetime(silent) {}
    }

    @Test func aSecondDaemonWithAnotherConfigIsRefusedTheStateFile() throws {
        let first = try RunningDaemon(in: scratch)
        try scratch.shell("cp pinwatch.yaml other.yaml; echo 'wait: 1s' >>other.yaml")
        let second = try scratch.pinwatch("daemon --config other.yaml --listen 127.0.0.1:\(try freePort())")
        #expect(second.code == 3)
        #expect(second.err.contains("state.db: is in use by a daemon"))
        try first.waitFor(status: "ok")
    }

    @Test func theAuditHasOnlyTheKeyThatIsServedAfterARollback() throws {
        for chain in [site.chain, try site.renewed(), site.chain] {
            try server.serve(chain)
            try scratch.pinwatch("check")
        }
        let serving = try scratch.json("audit").json["keys"].list.filter { $0["role"] == "serving" }
        #expect(serving.texts("pin") == [site.leaf.pin.base64])
    }

    @Test(arguments: [
        ("", "recovered"), ("s/share: 100/status: retired/", "waived"),
        ("s/share: 100/share: 1, tolerate: 2/", "waived"),
    ])
    func theCentreSaysResolvedOnlyIfTheMachineSawUsersConnect(edit: String, ending: String) throws {
        try scratch.write(
            "centre.yaml",
            "fleet: { folder: metrics }\nstate: centre.db\nalerts: [{ type: webhook, url: \"\(receiver.url)/centre\" }]"
        )
        try configure("metrics_file: metrics/web.prom")
        try server.serve(try site.renewed())
        try scratch.pinwatch("check --notify")
        try scratch.pinwatch("check --notify --config centre.yaml")
        if edit.isEmpty { try server.serve(site.chain) } else { try scratch.shell("sed -i '\(edit)' pinwatch.yaml") }
        try scratch.pinwatch("check --notify")
        try scratch.pinwatch("check --notify --config centre.yaml")
        let ends = receiver.requests("/centre").map { $0["json"] }.filter { $0["type"] == "resolved" }
        #expect(ends.map { $0["data"]["ending"].text } == [ending])
    }

    @Test func theDaemonNoticesThatTheMachinesRootsHaveChanged() throws {
        try scratch.shell("sed -i /^ca_files/d pinwatch.yaml; cp roots.pem store.pem")
        let daemon = try RunningDaemon(in: scratch, environment: ["SSL_CERT_FILE": scratch["store.pem"]])
        try daemon.waitFor(status: "ok")
        try scratch.write("store.pem", try LabCertificate(.authority("Other")).pem)
        try daemon.waitFor(status: "critical")
    }

    @Test func renewalSkipsTheOriginOfAManagedHostAsCheckDoes() throws {
        try site.certbot(versions: [site.chain])
        try scratch.move("le", to: "etc/letsencrypt")
        func renewal() throws -> Finished { try scratch.json("renewal", environment: ["PINWATCH_ROOT": scratch.path]) }
        try #require(try renewal().problems == ["warning renewal-will-rekey"])
        try scratch.shell("sed -i 's/host: api.test,/& managed_by: cloudflare,/' pinwatch.yaml")
        #expect(try renewal().findings("renewal-will-rekey") == [])
    }

    @Test func theGateSearchesForTheKeysOfEveryHost() throws {
        let pay = try site.renewed(names: ["pay.test"])
        let domains = ["api.test", "pay.test"].map { AppFiles.atsDomain($0, ca: [site.root.pin, strayPin()]) }
        try scratch.write("Payload/Shop.app/Info.plist", AppFiles.ats(domains[0], domains[1]))
        try scratch.write("Payload/Shop.app/Shop", "code\0\(site.leaf.pin)\0code")
        for (folder, chain) in [("api", site.chain), ("pay", pay)] {
            try scratch.write(folder + "/fullchain.pem", chain.pem)
            try scratch.write(folder + "/privkey.pem", chain[0].key.pem)
        }
        try scratch.shell("zip -qr Shop.ipa Payload")
        try scratch.write("new", chain: try site.renewed(names: ["api.test", "pay.test"]))
        try site.configure(
            apps: "  - { name: shop, pins: Shop.ipa }",
            "endpoints: [{ host: api.test, install_to: api }, { host: pay.test, install_to: pay }]")
        #expect(
            try (1...12).map { _ in try scratch.json("gate --chain new.pem").json["decision"].text }.distinct == [
                "unknown"
            ])
    }

    @Test func theGateRecordsTheDecisionThatItPrints() throws {
        try scratch.write("app.xml", "<plist><dict>")
        try configure(apps: "  - { name: shop, pins: app.xml }")
        try scratch.write("new", chain: try site.renewed(key: site.leaf.key))
        #expect(try scratch.json("gate --chain new.pem --replaces site.pem").json["decision"] == "safe")
        #expect(
            try scratch.json("history").json["entries"].list.filter { $0["kind"] == "gate" }.texts("code") == ["passed"]
        )
    }

    @Test func theMetricsFileWarnsOfNothingThatCheckPassesOver() throws {
        try configure("metrics_file: metrics/web.prom")
        try scratch.shell("mkdir -p home/.acme.sh; chmod 0 home")
        let result = try scratch.withoutPrivilege("check --notify", environment: ["HOME": scratch["home"]])
        try scratch.shell("chmod 700 home")
        #expect(result.code == 0)
        #expect(try scratch.read("metrics/web.prom").contains("pinwatch_machine_last_run"))
        #expect(try !scratch.read("metrics/web.prom").contains("severity=\"warning\""))
    }

    @Test func everyHelloHasAKeyShareOfItsOwn() throws {
        let shares = Locked<[[UInt8]]>([])
        let listener = try Listener { socket in
            var hello = [UInt8](repeating: 0, count: 8192)
            _ = read(socket, &hello, hello.count)
            // An X25519 share: the group, and the length of 32 bytes.
            guard let start = hello.ranges(of: [0, 0x1D, 0, 0x20]).last?.upperBound else { return }
            shares.withLock { $0.append(Array(hello[start..<start + 32])) }
        }
        try scratch.pinwatch("check a.test b.test c.test --pin \(strayPin()) --connect \(listener.address)")
        let seen = shares.withLock { $0 }
        #expect(seen.count >= 3)
        #expect(seen.distinct == seen)
    }
}

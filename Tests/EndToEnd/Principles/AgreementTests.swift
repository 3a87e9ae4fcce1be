import Foundation
import Lab
import Model
import Support
import Testing

@testable import Samples

/// One question has one answer: each fault goes through every command, the daemon and `/probe`.
/// A new fault, or a new way to ask, belongs here.
struct AgreementTests: UsualWatchedSite {
    struct Fault: Sendable, CustomTestStringConvertible {
        let testDescription: String
        /// The finding that names it. Nil if there is no fault.
        let code: String?
        /// It lies in the chain, so a pin set for that chain is not signed either.
        var isInChain = true
        /// Writes the config, and returns the chain to judge.
        let arrange: @Sendable (AgreementTests) throws -> [LabCertificate]
    }

    static let faults: [Fault] = [
        Fault(testDescription: "the same key", code: nil) { try $0.renewal(key: $0.site.leaf.key) },
        Fault(testDescription: "the backup key", code: nil) { try $0.renewal(key: $0.site.backup) },
        Fault(testDescription: "a tolerated loss", code: nil) { test in
            let releases =
                "{ version: 1, share: 0.5, pins: [\(inline([test.site.leaf.pin]))] }, { version: 2, share: 99.5, pins: [\(inline(test.site.pins))] }"
            return try test.renewal(key: test.site.backup, app: "tolerate: 1, releases: [\(releases)]")
        },
        Fault(testDescription: "an unpinned key", code: "lockout") { try $0.renewal(key: LabKey()) },
        Fault(testDescription: "an expired certificate", code: "invalid-chain") {
            try $0.renewal(key: $0.site.backup, days: -90 ... -1)
        },
        Fault(testDescription: "a certificate of the future", code: "invalid-chain") {
            try $0.renewal(key: $0.site.backup, days: 2...90)
        },
        Fault(testDescription: "an unknown CA", code: "invalid-chain") { test in
            try test.configure()
            let issuer = try LabCertificate(.authority("Stranger")).issue(.authority("Stranger's Issuer"))
            return [try issuer.issue(.server(["api.test"]), key: test.site.backup), issuer]
        },
        Fault(testDescription: "a short RSA key", code: "weak-key") { test in
            try test.renewal(
                key: LabKey(.rsa(bits: 1024)), app: "pins: [\(inline([test.site.root.pin, strayPin()], "level: ca"))]")
        },
        Fault(testDescription: "a leaked key", code: "compromised-key") { test in
            let key = try LabKey()
            return try test.renewal(
                key: key, app: "pins: [\(inline([test.site.root.pin, strayPin()], "level: ca"))]",
                "compromised_keys: [\"\(key.pin)\"]")
        },
        Fault(testDescription: "a file that has lost its pins", code: "pins-missing", isInChain: false) {
            try $0.renewal(appFile: AppFiles.plist(""))
        },
        Fault(testDescription: "a file that would crash the app", code: "config-rejected", isInChain: false) { test in
            try test.renewal(
                appFile: AppFiles.android(AppFiles.androidDomain("api.test", test.site.pins + ["not-a-pin"])))
        },
        Fault(testDescription: "a file that is cut short", code: "pins-unreadable", isInChain: false) {
            try $0.renewal(appFile: "<plist><dict>")
        },
        Fault(testDescription: "a pin that the build decides", code: "pins-unreadable", isInChain: false) { test in
            try test.renewal(
                appFile: AppFiles.ats(AppFiles.atsDomain("api.test", leaf: [test.site.leaf.pin, "$(BACKUP)"])))
        },
        Fault(testDescription: "a hand-written check", code: "pins-unreadable", isInChain: false) { test in
            try test.site.scratch.write(
                "Guard.swift", "func ok(_ t: SecTrust) -> Bool { hash(SecTrustCopyKey(t)) == ours }")
            return try test.renewal(key: test.site.backup, app: "pins: [Guard.swift, \(inline(test.site.pins))]")
        },
        Fault(testDescription: "an entry that has gone stale", code: "pins-unreadable", isInChain: false) { test in
            try test.site.scratch.write(
                "Guard.swift",
                "func ok(_ t: SecTrust) -> Bool { hash(SecTrustCopyKey(t)) == \"\(test.site.leaf.pin)\" }")
            return try test.renewal(
                key: test.site.backup, app: "pins: [Guard.swift, \(inline(test.site.pins, "stands_for: Guard.swift"))]")
        },
        Fault(testDescription: "users on an unknown version", code: "pins-unreadable", isInChain: false) { test in
            try test.site.scratch.write("users.csv", "version,users\n1,80\n0.9,20\n")
            return try test.renewal(
                key: test.site.backup, app: "version: 1, adoption: users.csv, pins: [\(inline(test.site.pins))]")
        },
        Fault(testDescription: "a remote set that is down", code: "pins-unreadable", isInChain: false) { test in
            let remote = "remote: { url: \"http://127.0.0.1:\(try freePort())/\", public_key: signing.pub }"
            return try test.renewal(key: test.site.backup, app: "pins: [\(inline(test.site.pins))], \(remote)")
        },
        Fault(testDescription: "a key in compiled code", code: "pins-unreadable", isInChain: false) { test in
            let scratch = test.site.scratch
            try scratch.write("Payload/Shop.app/Info.plist", AppFiles.plist(""))
            try scratch.write("Payload/Shop.app/Shop", bytes: test.site.pins.flatMap(\.digest))
            try scratch.shell("zip -qr Shop.ipa Payload")
            return try test.renewal(key: test.site.backup, app: "pins: Shop.ipa")
        },
        Fault(testDescription: "a key that a declared device cannot negotiate", code: "lockout", isInChain: false) {
            test in
            let pins = inline([test.site.root.pin, strayPin()], "level: ca")
            return try test.renewal(key: LabKey(.ec(curve: "P-384")), app: "devices: android-7.., pins: [\(pins)]")
        },
        Fault(testDescription: "a key that the release cannot negotiate", code: "lockout", isInChain: false) { test in
            try test.renewal(key: test.site.backup, app: "negotiates: [RSA], pins: [\(inline(test.site.pins))]")
        },
    ]

    let setUp = try! UsualSetUp()

    init() throws {
        try site.scratch.write("signing.pub", try site.scratch.pinwatch("pinset keygen --output signing.key").out)
        try site.scratch.shell("mkdir tls && cp site.pem tls/fullchain.pem && cp site.key tls/privkey.pem")
    }

    func renewal(key: LabKey, days: ClosedRange<Double> = -1...89, app: String? = nil, _ rest: String = "") throws
        -> [LabCertificate]
    {
        try configure(apps: app.map { "  - { name: shop, \($0) }" }, rest)
        let request = LabCertificate.Request.server(["api.test"]).valid(
            from: Date() + days.lowerBound * .day, to: Date() + days.upperBound * .day)
        return [try site.issuer.issue(request, key: key), site.issuer]
    }

    func renewal(appFile: String) throws -> [LabCertificate] {
        try site.scratch.write("app.xml", appFile)
        return try renewal(key: site.backup, app: "pins: app.xml")
    }

    @Test(arguments: faults)
    func allWhoDecideOnAChainAgree(fault: Fault) throws {
        let chain = try fault.arrange(self)
        try site.scratch.write("new", chain: chain)
        let results = try [
            "gate --chain new.pem", "gate --chain new.pem --replaces site.pem --fetch", "rotate api.test --to new.pem",
            "hook --chain new.pem --key new.key --install-to tls",
        ]
        .map { try site.scratch.json($0) }
        let isSafe = fault.code == nil
        #expect(results.map { $0.code == 0 } == results.map { _ in isSafe })
        #expect(results.prefix(2).map { $0.json["decision"] == "safe" } == [isSafe, isSafe])
        #expect(results[2].json["rotation"]["safe"] == .boolean(isSafe))
        #expect(try (site.scratch.read("tls/fullchain.pem") == chain.pem) == isSafe)
        if let code = fault.code { #expect(results.allSatisfy { !$0.findings(code).isEmpty }) }

        guard fault.isInChain else { return }
        try server.serve(chain)
        let pins = fault.code == "lockout" ? site.pins : [chain[0].pin, strayPin()]
        try site.scratch.write("pins.yaml", JSON(["api.test": pins]).compact)
        #expect(
            try site.scratch.json("pinset sign pins.yaml --key signing.key --output set.json").json["signed"]
                == .boolean(isSafe))
    }

    @Test(arguments: faults)
    func theWebhookAndTheActionsAgreeWithThem(fault: Fault) throws {
        let chain = try fault.arrange(self)
        let (scratch, isSafe, port) = (site.scratch, fault.code == nil, try freePort())
        try scratch.write("new", chain: chain)
        // A drill tries a key under the chain in use, which also is no backup for itself.
        if fault.code != "invalid-chain", chain[0].pin != site.leaf.pin {
            #expect(try (scratch.json("drill api.test --key new.key").json["result"] == "done") == isSafe)
        }
        try scratch.write("own", chain: try site.renewed(names: ["127.0.0.1"]))
        try scratch.shell(
            "echo 'admission: { listen: \"127.0.0.1:\(port)\", cert: own.pem, key: own.key }' >>pinwatch.yaml")
        let daemon = try RunningDaemon(in: scratch)
        try daemon.waitForProbes(1)
        try scratch.write(
            "body.json",
            Objects.review(Objects.secret("api-tls", chain), replacing: Objects.secret("api-tls", site.chain)))
        let reply = try scratch.fetch(
            "https://127.0.0.1:\(port)/admit", ["--cacert", "roots.pem", "--data-binary", "@body.json"])
        #expect(Tree(parsing: reply.body)["response"]["allowed"] == .boolean(isSafe))

        guard fault.isInChain else { return }
        let unpinned = try LabCertificate(.authority("Unpinned")).issue(.server(["api.test"]))
        try site.certbot(versions: [chain, [unpinned]])
        try server.serve([unpinned])
        let rollback = try scratch.json("rollback api.test --renewal le/renewal/api.test.conf --dry-run")
        #expect((rollback.code == 0) == isSafe, "\(rollback.out)")
    }

    @Test(arguments: faults)
    func allWhoLookAtAHostAgree(fault: Fault) throws {
        try server.serve(try fault.arrange(self))
        let check = try site.scratch.json("check --notify --state timer.db")
        let ids = Set(check.json["findings"].list.texts("id"))
        let told = alertedIDs(from: 0)
        #expect((check.code == 0) == (fault.code == nil))
        if let code = fault.code { #expect(!check.findings(code).isEmpty) }
        #expect(told == Set(check.json["findings"].list.filter { $0["severity"] != "info" }.texts("id")))
        #expect(try site.scratch.pinwatch("report --output report.html --state report.db").code == check.code)

        let earlier = receiver.requests("/hook").count
        let daemon = try RunningDaemon(in: site.scratch)
        try daemon.waitForProbes(1)
        #expect(daemon.status.json["status"] == check.json["status"])
        #expect(Set(daemon.status.json["findings"].list.texts("id")) == ids)
        try eventually("the daemon sends what the timer sent") { alertedIDs(from: earlier) == told }
        let probe = try daemon.get("/probe?target=api.test").body
        #expect(probe.contains("probe_success \(fault.code == nil ? 1 : 0)\n"))
        if let code = fault.code { #expect(probe.contains("code=\"\(code)\"")) }
    }

    private func alertedIDs(from start: Int) -> Set<String> {
        Set(receiver.requests("/hook").dropFirst(start).flatMap { $0["json"]["data"]["findings"].list.texts("id") })
    }

    /// Only a probe learns of it, and then the state file tells those that work offline.
    @Test func allAgreeOnAKeyThatWasRevokedAsLeaked() throws {
        let authority = try Revoker(site)
        let revoked = try authority.issue(key: site.backup)
        try authority.revoke(revoked, reason: "keyCompromise")
        try server.serve(revoked)
        try configure()
        for line in ["check", "report --output report.html", "forecast"] {
            #expect(try site.scratch.pinwatch(line).code == 2, "\(line)")
        }
        let daemon = try RunningDaemon(in: site.scratch)
        try daemon.waitFor(status: "critical")
        #expect(try daemon.get("/probe?target=api.test").body.contains("probe_success 0\n"))

        try server.serve(site.chain)
        try site.scratch.write("new", chain: try site.renewed(key: site.backup))
        for line in [
            "gate --chain new.pem", "rotate api.test --to new.pem",
            "hook --chain new.pem --key new.key --install-to tls",
        ] {
            #expect(try site.scratch.json(line).problems.contains("critical compromised-key"), "\(line)")
        }
        #expect(try site.scratch.read("tls/fullchain.pem") == site.chain.pem)
    }

    @Test(arguments: [("now", true), ("3 days ago", false)])
    func allWhoLookAtAHostAgreeOnItsStaple(start: String, isSafe: Bool) throws {
        try Revoker(site).answer(about: site.chain, start: start)
        let port = try freePort()
        let stapling = try site.scratch.opensslServer(
            "site", port: port, "-cert_chain issuer.pem -status_file answer.der")
        defer { withExtendedLifetime(stapling) {} }
        try site.configure(
            apps: "  - { name: shop, devices: android-14, pins: [\(inline(site.pins))] }",
            "interval: 1s\nendpoints: [{ host: api.test, connect: \"127.0.0.1:\(port)\" }]")
        for line in ["check", "report --output report.html", "forecast"] {
            #expect(try site.scratch.pinwatch(line + " --fail-on critical").code == (isSafe ? 0 : 2), "\(line)")
        }
        let daemon = try RunningDaemon(in: site.scratch)
        try daemon.waitForProbes(1)
        #expect((daemon.status.json["status"] == "critical") == !isSafe)
        #expect(try daemon.get("/probe?target=api.test").body.contains("probe_success \(isSafe ? 1 : 0)\n"))
    }
}

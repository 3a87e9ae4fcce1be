import Foundation
import Lab
import Model
import Support
import System
import Testing

@testable import Samples

/// `POST /admit`, asked as an API server asks it.
final class AdmissionTests: UsualWatchedSite {
    let setUp = try! UsualSetUp()
    let port = try! freePort()
    var daemon: RunningDaemon?
    var replies = ""
    var scratch: Scratch { site.scratch }
    var current: String { Objects.secret("api-tls", site.chain) }

    init() throws {
        try scratch.write("own", chain: try site.renewed(names: ["127.0.0.1"]))
    }

    func start(apps: String? = nil) throws {
        try configure(apps: apps, "admission: { listen: \"127.0.0.1:\(port)\", cert: own.pem, key: own.key }")
        daemon = try RunningDaemon(in: scratch)
        try daemon?.waitForProbes(1)
    }

    func post(_ body: String, _ flags: String...) throws -> (status: Int, body: String) {
        try scratch.write("body.json", body)
        let reply = try scratch.fetch(
            "https://127.0.0.1:\(port)/admit?timeout=8s",
            ["--cacert", "roots.pem", "--data-binary", "@body.json"] + flags)
        replies += reply.body
        return reply
    }

    func admit(_ object: String, replacing old: String? = nil, isDryRun: Bool = false) throws -> Tree {
        let review = Objects.review(object, replacing: old, isDryRun: isDryRun)
        let response = Tree(parsing: try post(review).body)["response"]
        try #require(response["uid"] == "7")
        return response
    }

    /// "allowed", "warned" or "denied".
    func outcome(_ object: String, replacing old: String? = nil) throws -> String {
        let response = try admit(object, replacing: old, isDryRun: true)
        return response["allowed"] != true ? "denied" : response["warnings"].list.isEmpty ? "allowed" : "warned"
    }

    func history() throws -> [String] {
        try scratch.json("history").json["entries"].list.filter { $0["kind"] == "admission" }.texts("code")
    }

    @Test func aSecretIsDeniedOnlyIfItIsNewlyWorse() throws {
        try start()
        let stranger = Objects.secret("api-tls", try site.renewed())
        let other = try LabCertificate(.server(["other.test"]))
        #expect(try outcome(current) == "allowed")
        #expect(try outcome(stranger) == "denied")
        #expect(try outcome(stranger, replacing: current) == "denied")
        #expect(try outcome(stranger, replacing: stranger) == "allowed")
        #expect(
            try outcome(Objects.secret("api-tls", try site.renewed(key: site.leaf.key)), replacing: current)
                == "allowed")
        #expect(
            try outcome(Objects.secret("api-tls", try site.renewed(key: site.backup)), replacing: current) != "denied")
        #expect(try outcome(current, replacing: stranger) != "denied")
        #expect(
            try outcome(Objects.secret("api-tls", site.chain, key: site.backup.pem), replacing: current) == "denied")
        #expect(try outcome(Objects.secret("api-tls", [site.leaf]), replacing: current) == "denied")
        #expect(try outcome(Objects.secret("api-tls", [other]), replacing: current) == "denied")
        for members in [["tls.crt": "junk"], ["tls.key": site.leaf.key.pem], ["tls.crt": site.chain.pem]] {
            #expect(try outcome(Objects.secret(members: members), replacing: current) == "denied")
        }
        let damaged = ["tls.crt": try site.renewed().pem + site.root.pem.prefix(200)]
        #expect(try outcome(Objects.secret(members: damaged)) == "denied")
        let bare = site.leaf.key.pem.lines.filter { !$0.hasPrefix("-") }.joined()
        #expect(try outcome(Objects.secret("api-tls", site.chain, key: bare), replacing: current) == "denied")
        let unpinned = Objects.secret("api-tls", [other])
        #expect(try outcome(unpinned) == "allowed")
        #expect(try outcome(Objects.secret(members: ["tls.crt": "junk"]), replacing: unpinned) == "allowed")
        #expect(try outcome(Objects.secret(members: ["tls.crt": "", "tls.key": ""])) == "allowed")
        try daemon?.waitForProbes(2)
        #expect(receiver.alerts() == [])
        #expect(try history() == [])
    }

    @Test func anUnknownReleaseDeniesOnlyAChange() throws {
        try start(apps: "  - { name: shop, pins: absent.xml }")
        let rekeyed = try site.renewed()
        #expect(
            try outcome(Objects.secret("api-tls", try site.renewed(key: site.leaf.key)), replacing: current) == "warned"
        )
        #expect(try outcome(Objects.secret("api-tls", rekeyed), replacing: current) == "denied")
        #expect(try outcome(Objects.secret("api-tls", rekeyed)) == "denied")
        #expect(try outcome(Objects.secret("www", [try LabCertificate(.server(["www.test"]))])) == "warned")
        #expect(try outcome(Objects.request(try site.request(for: site.leaf.key))) == "warned")
        #expect(try outcome(Objects.request(try site.request(for: rekeyed[0].key))) == "denied")
    }

    @Test func aRequestIsDeniedOnlyForALeafPin() throws {
        let apps =
            "  - { name: shop, pins: [\(inline(site.pins)), \(inline([site.issuer.pin, strayPin()], hosts: "ca.test", "level: ca"))] }"
        try start(apps: apps)
        #expect(try outcome(Objects.request(try site.request(for: try LabKey()))) == "denied")
        #expect(try outcome(Objects.request(try site.request(for: site.backup))) == "allowed")
        #expect(try outcome(Objects.request(try site.request(for: try LabKey(), host: "ca.test"))) == "allowed")
        #expect(try outcome(Objects.request(try site.request(for: try LabKey(), host: "other.test"))) == "allowed")
    }

    @Test func aRenewalThatWillRekeyIsWarnedOf() throws {
        try start()
        let issuer = ["cert-manager.io/issuer": "le"]
        let reusing = issuer.merging(["cert-manager.io/private-key-rotation-policy": "Never"]) { $1 }
        for object in [
            Objects.certificate(policy: "Always"), Objects.certificate(policy: nil), Objects.ingress(issuer),
            Objects.gateway(issuer),
        ] {
            #expect(try outcome(object) == "warned")
        }
        let kept = Objects.certificate(policy: "Never")
        #expect(try outcome(Objects.certificate(policy: "Never", host: "other.test"), replacing: kept) == "warned")
        #expect(
            try outcome(kept.replacing(#""secretName": "api-tls""#, with: #""secretName": "new""#), replacing: kept)
                == "warned")
        for object in [
            Objects.certificate(policy: "Never"), Objects.certificate(policy: "Always", host: "other.test"),
            Objects.ingress(reusing), Objects.ingress([:]),
        ] {
            #expect(try outcome(object) == "allowed")
        }
    }

    @Test func aPinnedCAKeepsItsKey() throws {
        try start(apps: "  - { name: shop, pins: [\(inline([site.root.pin, strayPin()], "level: ca"))] }")
        let authority = Objects.secret("ca", [site.root])
        for broken in [
            Objects.secret("ca", members: [:]), Objects.secret("ca", [site.root], key: site.backup.pem),
            Objects.secret("ca", site.chain),
        ] {
            #expect(try outcome(broken, replacing: authority) == "denied")
        }
        #expect(
            try outcome(Objects.secret("ca", [try LabCertificate(.authority("Test Root"))]), replacing: authority)
                == "denied")
        #expect(
            try outcome(
                Objects.secret("ca", [try LabCertificate(.authority("Test Root"), key: site.root.key)]),
                replacing: authority) == "allowed")
    }

    @Test func aDenialIsToldOnceAndEndsOnlyWithARenewal() throws {
        try start()
        let rekeyed = try site.renewed()
        let bad = Objects.secret("api-tls", rekeyed)
        for _ in 1...5 { #expect(try admit(bad, replacing: current)["allowed"] == false) }
        try eventually("the hold is told") { !receiver.alerts().isEmpty }
        _ = try admit(current, replacing: current)
        _ = try admit(Objects.secret("copy", site.chain))
        _ = try admit(Objects.secret("api-tls", site.chain + [site.root]), replacing: current)
        _ = try admit(bad, replacing: current)
        try daemon?.waitForProbes(3)
        #expect(
            receiver.alerts() == ["firing lockout renewal-blocked"]
                || receiver.alerts() == ["firing renewal-blocked lockout"])
        let hold = try #require(daemon?.status.findings("renewal-blocked").first)
        #expect(hold["deadline"].text.hasPrefix("\((Date() - .hour + 90 * .day - 1).day)"))
        #expect(hold["fix"].text.contains("Never") && hold["fix"].text.contains("next-private-key"))
        let renewed = try site.renewed(key: site.leaf.key)
        _ = try admit(Objects.secret("api-tls", renewed), replacing: current)
        // A later webhook may still deny it, so only the served certificate ends the hold.
        try daemon?.waitForProbes(3)
        #expect(receiver.alerts().count == 1)
        try server.serve(renewed)
        try eventually("the hold is over") { receiver.alerts().last?.hasPrefix("resolved") == true }
        #expect(try history() == ["denied", "admitted"])

        let said =
            replies + (daemon?.process.err ?? "") + (try scratch.shell("cat state.db* received.jsonl | tr -d '\\000'"))
        for key in [site.leaf.key.pem, rekeyed[0].key.pem] {
            #expect(
                !said.contains(key.lines[1].suffix(20)) && !said.contains(Objects.base64(key).dropFirst(90).prefix(30)))
        }
    }

    @Test func anAcknowledgedDenialStaysQuiet() throws {
        try start()
        let request = Objects.request(try site.request(for: try LabKey()))
        _ = try admit(request)
        try eventually("the hold is told") { !receiver.alerts().isEmpty }
        let id = try #require(daemon?.status.findings("renewal-blocked").first)["id"].text
        #expect(try scratch.pinwatch("ack \(id) --reason later").code == 0)
        #expect(try admit(request)["allowed"] == false)
        try daemon?.waitForProbes(3)
        #expect(receiver.alerts().count { $0.hasPrefix("firing") } == 1)
    }

    @Test func theAnnotationAdmitsOnlyItsKeyAndIsRecorded() throws {
        try start()
        let rekeyed = try site.renewed()
        let allowing = ["pinwatch/allow-pin": "sha256/\(rekeyed[0].pin)"]
        #expect(
            try outcome(Objects.secret("api-tls", try site.renewed(), annotations: allowing), replacing: current)
                == "denied")
        #expect(
            try outcome(
                Objects.secret("api-tls", rekeyed, key: site.backup.pem, annotations: allowing), replacing: current)
                == "denied")
        #expect(
            try admit(Objects.secret("api-tls", rekeyed, annotations: allowing), replacing: current)["allowed"] == true)
        try eventually("it is recorded") { try history() == ["overridden"] }
        #expect(try scratch.pinwatch("history").out.contains("written by alice"))
    }

    @Test func anAnnotationThatWasLeftBehindExcusesNoBrokenChain() throws {
        try start()
        let alone = [try site.renewed(key: site.leaf.key)[0]]
        let denial = try admit(
            Objects.secret("api-tls", alone, annotations: ["pinwatch/allow-pin": "\(site.leaf.pin)"]),
            replacing: current, isDryRun: true)
        let hash = try #require(denial["status"]["message"].text.firstMatch(of: /allow-pin=(\S+)/)).1
        #expect(
            try outcome(
                Objects.secret("api-tls", alone, annotations: ["pinwatch/allow-pin": String(hash)]), replacing: current)
                == "warned")
        #expect(
            try outcome(Objects.secret("backend", try site.renewed(), annotations: ["pinwatch/ignore": "internal"]))
                == "warned")
    }

    @Test func anOriginBehindACDNIsNotJudged() throws {
        try site.configure(
            "endpoints: [{ host: api.test, connect: [\"\(server.address)\"], managed_by: a CDN }]\n"
                + "admission: { listen: \"127.0.0.1:\(port)\", cert: own.pem, key: own.key }")
        daemon = try RunningDaemon(in: scratch)
        try eventually("it listens") { isListening(port) }
        #expect(try outcome(Objects.secret("origin", try site.renewed())) == "allowed")
        #expect(try outcome(Objects.request(try site.request(for: try LabKey()))) == "allowed")
    }

    @Test func aBadRequestIsRefused() throws {
        try start()
        let review = #"{"kind": "AdmissionReview", "request": {"uid": "1", "operation": "CREATE", "object": 7}}"#
        for body in ["", "{", "[]", review, String(repeating: "[", count: 100_000), String(current.dropLast(9))] {
            #expect(try post(body).status == 400)
        }
        #expect(try post(String(repeating: " ", count: 9 << 20)).status == 413)
        #expect(try post("{}", "-X", "PUT").status == 405)
        #expect(try daemon?.get("/admit").status == 404)
        #expect(!replies.contains(Objects.base64(site.leaf.key.pem).dropFirst(90).prefix(30)))
    }

    @Test func itTakesUpItsOwnNewCertificateAndOutlivesABadOne() throws {
        try start()
        let next = try site.renewed(names: ["127.0.0.1"])
        try scratch.write("own", chain: next)
        let pinned = "sha256//\(next[0].pin)"
        try eventually("the new certificate is served") { try post("{}", "--pinnedpubkey", pinned).status == 400 }
        try scratch.write("own.key", site.backup.pem)
        try eventually("the bad pair is told of") { receiver.alerts() == ["firing listener-certificate"] }
        #expect(try post("{}", "--pinnedpubkey", pinned).status == 400)
    }

    func deleting(_ secret: String, as user: String = "alice") throws -> Tree {
        let review = Objects.review("null", replacing: secret).replacing("UPDATE", with: "DELETE").replacing(
            "alice", with: user)
        return Tree(parsing: try post(review).body)["response"]
    }

    @Test func theSecretWithTheServedPinnedKeyIsNotDeleted() throws {
        try start()
        let denial = try deleting(current)
        #expect(denial["allowed"] == false)
        #expect(denial["status"]["message"].text.contains("shop (100% of users) would be locked out at api.test"))
        func annotated(_ name: String, _ value: String) -> String {
            Objects.secret("api-tls", site.chain, annotations: [name: value])
        }
        #expect(try deleting(annotated("pinwatch/allow-pin", site.leaf.pin.base64))["allowed"] == false)
        let others = [
            Objects.secret("spare", try site.renewed(key: site.backup)), Objects.secret("stray", try site.renewed()),
            Objects.secret("blog", try site.renewed(names: ["blog.test"])),
            Objects.secret(members: ["tls.crt": site.chain.pem]),
        ]
        for other in others { #expect(try deleting(other)["allowed"] == true) }
        #expect(try deleting(current, as: "system:serviceaccount:kube-system:namespace-controller")["allowed"] == true)
        #expect(try deleting(annotated("pinwatch/allow-delete", "moved"))["allowed"] == true)
        try eventually("the override is recorded") { try history() == ["overridden"] }
        #expect(receiver.alerts() == [])
    }

    @Test func underAPinnedCAOnlyTheCAsSecretIsKept() throws {
        try start(apps: "  - { name: shop, pins: [\(inline([site.issuer.pin, strayPin()], "level: ca"))] }")
        #expect(try deleting(current)["allowed"] == true)
        #expect(try deleting(Objects.secret("ca", [site.issuer]))["allowed"] == false)
    }

    @Test func whilePinsAreUnknownTheServedKeyIsKept() throws {
        try start(apps: "  - { name: shop, pins: missing.plist }")
        #expect(try deleting(current)["allowed"] == false)
        #expect(try deleting(Objects.secret("blog", try site.renewed(names: ["blog.test"])))["allowed"] == true)
    }
}

import Foundation
import Lab
import Model
import Support
import System
import Testing

@testable import Samples

struct RevocationTests {
    let filed = try! FiledSite()
    let authority: Revoker
    var site: Site { filed.site }

    init() throws { authority = try Revoker(filed.site) }

    /// Serves a certificate for the pinned key, which certbot has too.
    func served(age: Double = 1) throws -> [LabCertificate] {
        let chain = try authority.issue(key: site.leaf.key, age: age)
        try filed.issue(chain)
        try filed.server.serve(chain)
        return chain
    }

    func codes(_ result: Finished) -> [String] { result.json["findings"].list.texts("code") }

    @Test func aListIsFetchedOnceForAllItsLeavesAndRuns() throws {
        let servers = try (0..<3).map { _ in try LabServer(try authority.issue(key: site.leaf.key)) }
        let command =
            "check api.test --state own.db --fail-on critical "
            + servers.map { "--connect \($0.address)" }.joined(separator: " ")
        for _ in 0..<2 { #expect(try !codes(filed.json(command)).contains("crl-unavailable")) }
        #expect(authority.fetches == 1)
    }

    @Test func aRevokedLeafIsCriticalUntilItIsReplacedEvenIfTheListIsLost() throws {
        try authority.revoke(try served())
        let result = try filed.json("check --notify")
        #expect(result.problems.contains("critical revoked"))
        #expect(result.findings("revoked").first?["fix"].text.contains("pinwatch rotate switch api.test --key") == true)
        authority.serve([])
        #expect(try filed.json("check --notify").problems.contains("critical revoked"))
        try authority.publish()
        _ = try served(age: 0.5)
        #expect(try !filed.json("check --notify").problems.contains("critical revoked"))
        #expect(try filed.scratch.read("told").contains(/RESOLVED.*revoked/))
    }

    @Test func aLeakedKeyIsRefusedFromThenOnWithNoFetch() throws {
        try authority.revoke(try served(), reason: "keyCompromise")
        let result = try filed.json("check --notify")
        #expect(result.findings("compromised-key").count == 2)
        #expect(result.findings("revoked").first?["fix"].text.hasPrefix("Do not use its key again") == true)
        try filed.scratch.write("next.pem", try authority.issue(key: site.leaf.key).pem)
        #expect(try filed.json("gate --chain next.pem").problems.contains("critical compromised-key"))
        #expect(authority.fetches == 1)
    }

    @Test(arguments: ["forged", "expired", "garbage", "huge"])
    func aListThatCannotBeBelievedIsOnlyANote(fault: String) throws {
        try authority.revoke(try served())
        try filed.scratch.write("forger", chain: [try LabCertificate(.authority("Test Issuing 1"))])
        switch fault {
        case "forged": try authority.publish("-cert forger.pem -keyfile forger.key")
        case "expired": try authority.publish("-crl_lastupdate 20200101000000Z -crl_nextupdate 20200102000000Z")
        default: authority.serve(Array(repeating: 0x30, count: fault == "huge" ? Limits.fileBytes + 1 : 100))
        }
        let result = try filed.json("check --fail-on critical")
        #expect(result.code == 0)
        #expect(result.findings("crl-unavailable").texts("severity") == ["info"])
    }

    @Test func onlyACAThatTheUserNamesMayLeadToAPrivateAddress() throws {
        let server = try LabServer(try authority.issue(key: site.leaf.key))
        let command = "check api.test --pin \(site.leaf.pin) --connect \(server.address)"
        let ofSystem = try site.scratch.json(command, environment: ["SSL_CERT_FILE": site.scratch["roots.pem"]])
        #expect(ofSystem.findings("crl-unavailable").first?["message"].text.contains("private address") == true)
        try site.scratch.write("other.pem", try LabCertificate(.authority("Other")).pem)
        #expect(try site.scratch.json(command + " --ca-file other.pem").code == 2)
        #expect(authority.fetches == 0)
    }

    @Test func theProblemEndsWithItsCertificateWhateverBecomesOfTheNextList() throws {
        try authority.revoke(try served())
        try filed.pinwatch("check --notify")
        _ = try served(age: 0.5)
        authority.serve([])
        try filed.pinwatch("check --notify")
        #expect(try filed.scratch.read("told").contains(/RESOLVED.*revoked/))
    }

    @Test func theHookDoesNotAdviseAKeyThatItHasFoundLeaked() throws {
        let pinned = try served()
        try filed.guarded()
        try authority.revoke(pinned, reason: "keyCompromise")
        try filed.scratch.shell("rm -f var/lib/pinwatch/state.db")
        let output = try filed.renew(to: try authority.issue())
        #expect(output.contains("revoked as leaked"))
        #expect(!output.contains("Put back the key"))
    }

    @Test func aBadStapleAtOneServerOfAPoolIsReportedUntilItIsGone() throws {
        try authority.answer(about: site.chain, start: "3 days ago")
        let (sound, stale) = (try LabServer(site.chain), try freePort())
        let server = try site.scratch.opensslServer(
            "site", port: stale, "-cert_chain issuer.pem -status_file answer.der")
        defer { withExtendedLifetime(server) {} }
        let turn = Locked(0)
        let pool = try Listener { client in
            relay(
                client,
                to: turn.withLock {
                    $0 += 1
                    return $0 % 7 == 1
                } ? stale : sound.address.port)
        }
        try site.configure(
            apps: "  - { name: shop, devices: android-14, pins: [\(inline(site.pins))] }",
            "state: pool.db\nendpoints: [{ host: api.test, connect: \"\(pool.address)\", samples: 1 }]")
        let codes = try (0..<8).map { _ in try site.scratch.pinwatch("check").code }
        #expect(Set(codes.drop { $0 == 0 }) == [2])
    }

    @Test(arguments: ["rollback", "hook"])
    func aRevokedPairIsNotPutBack(by command: String) throws {
        let sound = try served(age: 9)
        try authority.revoke(try served(age: 5))
        if command == "hook" {
            try filed.guarded().renew(to: try authority.issue())
        } else {
            try filed.issue(try authority.issue())
            try filed.server.serve(sound)
            #expect(try filed.pinwatch("rollback api.test").out.contains("which is revoked"))
        }
        #expect(try filed.has(sound))
    }

    @Test(arguments: [
        ("good", nil), ("stale", "bad-staple"), ("revoked", "revoked"), ("other", "bad-staple"),
        ("forged", "bad-staple"),
    ])
    func aStapledAnswerIsJudgedAsEachDeviceDoes(kind: String, reason: String?) throws {
        let chain = try site.renewed(key: site.leaf.key)
        try site.scratch.write("stapled", chain: chain)
        if kind == "revoked" { try authority.revoke(chain) }
        try authority.answer(
            about: kind == "other" ? site.chain : chain, start: kind == "stale" ? "3 days ago" : "now",
            signer: kind == "forged" ? "site" : "issuer")
        let port = try freePort()
        let server = try site.scratch.nginx(
            port: port,
            "server { listen 127.0.0.1:\(port) ssl; ssl_certificate stapled.pem; ssl_certificate_key stapled.key; ssl_stapling on; ssl_stapling_file answer.der; }"
        )
        defer { withExtendedLifetime(server) {} }
        try site.configure(
            apps: "  - { name: shop, devices: [android-7, android-14, ios-18], pins: [\(inline(site.pins))] }")
        let result = try site.scratch.json("check api.test --connect 127.0.0.1:\(port)")
        let refused = result.verdicts.flatMap { $0["devices"].list }.filter { $0["outcome"] != "connects" }
        #expect(
            refused.texts("device")
                == (kind == "good" ? [] : kind == "revoked" ? ["android-14", "ios-18"] : ["android-14"]))
        #expect(refused.first?["reason"].text == reason)
        #expect(result.code == (kind == "good" ? 0 : 2))
    }

    @Test func aListThatIsNotOnTheWebIsANote() throws {
        var request = LabCertificate.Request.server(["api.test"])
        request.extensions["crlDistributionPoints"] = "URI:ldap://127.0.0.1/list"
        try filed.server.serve([try site.issuer.issue(request, key: site.leaf.key), site.issuer])
        let notes = try filed.json("check").findings("crl-unavailable")
        #expect(notes.texts("message").map { $0.contains("only by HTTP") } == [true])
    }
}

import Foundation
import Lab
import Model
import Support
import Testing

@testable import Samples

struct AuthorityTroubleTests {
    let site = try! Site()

    @Test(arguments: [("old.pem", 1), ("roots.pem", 0)])
    func aCrossCertificateThatEndsEarlyWarnsOnlyThoseWhoNeedIt(roots: String, warnings: Int) throws {
        let end = Date() + 10 * .day
        let old = try LabCertificate(.authority("Old Root"))
        let cross = try old.issue(
            LabCertificate.Request.authority("Test Root").valid(from: Date() - .day, to: end), key: site.root.key)
        let server = try LabServer(site.chain + [cross])
        try site.scratch.write("old.pem", old.pem)
        try site.configure(
            apps: "  - { name: shop, ca_files: \(roots), pins: [\(inline(site.pins))] }",
            "endpoints: [{ host: api.test, connect: \"\(server.address)\" }]")
        #expect(try site.scratch.json("check").findings("chain-expiring").count == warnings)
        #expect(try site.scratch.json("forecast").json["firstLockout"].text.hasPrefix("\(end.day)") == (warnings == 1))
    }

    @Test(arguments: [("public", false, 1), ("public", true, 0), ("private", false, 0)])
    func aPinOnAPublicIntermediateWarnsUnlessAPinnedKeyStays(authority: String, keepsKey: Bool, warnings: Int) throws {
        try site.certbot(versions: [site.chain], "key_type = ecdsa\nreuse_key = \(keepsKey ? "True" : "False")")
        try site.configure(
            apps: "  - { name: shop, pins: [\(inline([site.leaf.pin, site.issuer.pin], "level: any"))] }",
            "endpoints: [{ host: api.test, renewal: le, authority: \(authority) }]")
        #expect(try site.scratch.json("renewal").findings("intermediate-pin").count == warnings)
    }

    @Test func aRootsPinDependsOnThePathIfTheIntermediateIsTrustedToo() throws {
        try site.scratch.write("both.pem", site.root.pem + site.issuer.pem)
        let outcomes = try ["roots", "both"].flatMap {
            try site.scratch.json("gate api.test --chain site.pem --pin \(site.root.pin) --ca-file \($0).pem").outcomes
        }
        #expect(outcomes == ["connects", "unknown"])
    }
}

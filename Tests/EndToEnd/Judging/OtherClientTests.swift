import Foundation
import Lab
import Model
import Support
import Testing

@testable import Samples

struct OtherClientTests {
    let site = try! Site()

    @Test(arguments: ["", "releases: [{ version: 1 }]"])
    func aReleaseWithNoPinsIsJudgedByItsRoots(releases: String) throws {
        let old = try LabCertificate(.authority("Old Root"))
        try site.scratch.write("old.pem", old.pem)
        try site.scratch.write(
            "crossed", chain: site.chain + [try old.issue(.authority("Test Root"), key: site.root.key)])
        try site.configure(apps: "  - { name: sensor, ca_files: old.pem, \(releases) }")
        #expect(
            try ["crossed", "site"].map { try site.scratch.json("gate api.test --chain \($0).pem").code } == [0, 2])
    }

    @Test(arguments: [("--insecure", "connects"), ("-sSk", "connects"), ("-sS", "refused"), ("-obackup", "refused")])
    func curlsPinIsTheOnlyCheckWhenValidationIsOff(flags: String, outcome: String) throws {
        let box = try LabCertificate(.server(["localhost"]))
        try site.scratch.write("box", chain: [box])
        try site.scratch.write("sync.sh", "curl \(flags) --pinnedpubkey sha256//\(box.pin) https://api.test/")
        let outcomes = try ["box", "site"].flatMap {
            try site.scratch.json("gate api.test --chain \($0).pem --app sync.sh --ca-file roots.pem").outcomes
        }
        #expect(outcomes == [outcome, "refused"])
    }

    @Test func androidCannotNegotiateAP521Leaf() throws {
        try site.scratch.write("issuer", chain: [site.issuer])
        try site.scratch.shell(
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-521 -nodes -keyout big.key -out big.pem -subj /CN=api.test -addext subjectAltName=DNS:api.test -CA issuer.pem -CAkey issuer.key; cat issuer.pem >>big.pem"
        )
        try site.scratch.write(
            "app.xml", AppFiles.android(AppFiles.androidDomain("api.test", [site.root.pin, strayPin()])))
        let result = try site.scratch.json("gate --chain big.pem --app app.xml --ca-file roots.pem")
        #expect(result.verdicts.texts("reason") == ["unsupported-key"])
    }

    @Test func aReleasesOwnRootDoesNotFollowItsCA() throws {
        let day = (Date() + 30 * .day).day
        try site.configure(
            apps: "  - { name: sensor, ca_files: [roots.pem] }",
            "endpoints: [api.test]\nca_changes: [{ date: \(day), leaving: [\"\(site.root.pin)\"], note: it retires }]")
        let result = try site.scratch.json("forecast --chain site.pem")
        #expect(result.problems == ["warning ca-change-ahead"])
        #expect(result.json["coverage"][0]["survives"]["otherCA"] == "refused")
        #expect(result.json["coverage"][0]["survives"]["siblingIntermediate"] == "connects")
    }

    @Test func theHookJudgesACertificateThatDoesNotNameItsHostByThePinsOnIt() throws {
        let own = try LabCertificate(.server(["localhost"]))
        try site.configure(
            apps: "  - { name: box, pins: [\(inline([own.pin, strayPin()], "level: leaf, validates: false"))] }")
        func hook(_ certificate: LabCertificate) throws -> Finished {
            try site.scratch.write("new", chain: [certificate])
            return try site.scratch.json("hook --chain new.pem --key new.key --install-to tls")
        }
        #expect(try hook(own).code == 0)
        #expect(try hook(try LabCertificate(.server(["localhost"]), key: own.key)).code == 0)
        let rekeyed = try hook(try site.issuer.issue(.server(["localhost"])))
        #expect(rekeyed.json["decisions"][0]["action"] == "held-back" && rekeyed.findings("invalid-chain").isEmpty)
    }

    @Test func aCertificateThatIsOutOfDateReplacesNoValidOne() throws {
        try site.configure(apps: "  - { name: box, pins: [\(inline(site.pins, "level: leaf, validates: false"))] }")
        let old = LabCertificate.Request.server(["api.test"]).valid(from: Date() - 9 * .day, to: Date() - .day)
        try site.scratch.write("new", chain: [try site.issuer.issue(old, key: site.leaf.key), site.issuer])
        #expect(try site.scratch.json("gate --chain new.pem --replaces site.pem").json["decision"] == "hold")
    }
}

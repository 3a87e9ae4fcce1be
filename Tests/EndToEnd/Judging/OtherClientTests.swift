import Lab
import Model
import Support
import Testing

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
}

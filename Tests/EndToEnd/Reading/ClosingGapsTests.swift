import Lab
import Model
import Support
import Testing

@testable import Samples

struct ClosingGapsTests {
    let site = try! Site()

    init() throws {
        try writeGuard(site.pins)
        try site.scratch.write("new", chain: try site.renewed())
    }

    func writeGuard(_ pins: [Pin]) throws {
        let list = pins.map { "\"\($0)\"" }.joined(separator: ", ")
        try site.scratch.write(
            "app/Net/Guard.swift",
            "let url = \"https://api.test/v1\"\nfunc ok(_ t: SecTrust) -> Bool { [\(list)].contains(hash(SecTrustCopyKey(t))) }"
        )
    }

    func gate(_ chain: String = "site") throws -> Finished { try site.scratch.json("gate --chain \(chain).pem") }

    func pasteTheFix() throws {
        try site.configure(apps: "  - { name: shop, pins: app }")
        let fix = try gate().findings("pins-unreadable")[0]["fix"].text
        let entry = try #require(fix.firstMatch(of: /\{ hosts.*stands_for: "[^"]*" \}/)).0
        try site.configure(apps: "  - { name: shop, pins: [app, \(entry)] }")
    }

    @Test func theFixIsTheEntryThatClosesTheGap() throws {
        try pasteTheFix()
        #expect(try gate().code == 0)
        #expect(try gate("new").problems == ["critical lockout"])
    }

    @Test func aPinThatTheCodeHasLostOpensTheGapAgain() throws {
        try pasteTheFix()
        try writeGuard([site.backup.pin])
        #expect(try gate().problems == ["warning pins-stale", "warning pins-unreadable"])
        #expect(try gate().outcomes == ["unknown"])
        try writeGuard(site.pins + [strayPin(1)])
        #expect(try gate().problems == ["warning pins-stale"])
    }

    @Test func aMapOfHostsIsDraftedAsAnEntryForEach() throws {
        try site.scratch.write(
            "app/Net/Guard.swift",
            """
            let pins = ["api.test": "\(site.backup.pin)", "cdn.test": "\(site.leaf.pin)"]
            func ok(_ t: SecTrust) -> Bool { pins[host] == hash(SecTrustCopyKey(t)) }
            """)
        try pasteTheFix()
        #expect(try gate().outcomes == ["refused"])
    }

    @Test func aDraftThatWasNotFilledInClosesNothing() throws {
        try site.configure(
            apps: "  - { name: shop, pins: [app, { hosts: [cdn.test], sha256: [PIN], stands_for: Guard.swift }] }")
        #expect(try site.scratch.json("gate --chain new.pem api.test").outcomes == ["unknown"])
    }

    @Test func anEntryThatLeavesOutAHostOfTheCodeLeavesTheGapOpen() throws {
        try site.scratch.shell("rm -r app/Net")
        try site.scratch.write("app/Net.kt", #"val p = CertificatePinner.Builder().add("cdn.test", fetched()).build()"#)
        try site.configure(apps: "  - { name: shop, pins: [app, \(inline(site.pins, "stands_for: Net.kt"))] }")
        #expect(try gate().problems == ["warning pins-stale", "warning pins-unreadable"])
    }

    @Test func initWritesTheEntryAsAComment() throws {
        try site.scratch.pinwatch("init app --output made.yaml")
        let text = try site.scratch.read("made.yaml")
        #expect(
            try site.scratch.json("gate --chain site.pem --ca-file roots.pem --config made.yaml").outcomes == [
                "unknown"
            ])
        try site.scratch.write("made.yaml", text.replacing("# - { hosts", with: "- { hosts"))
        #expect(
            try site.scratch.json("gate --chain site.pem --ca-file roots.pem --config made.yaml").outcomes == [
                "connects"
            ])
    }

    @Test func aNameThatFitsTwoFilesClosesNeither() throws {
        try site.scratch.shell("cp -r app/Net app/Watch")
        try site.configure(apps: "  - { name: shop, pins: [app, \(inline(site.pins, "stands_for: Guard.swift"))] }")
        #expect(try gate().findings("pins-unreadable").count == 2)
    }

    @Test(arguments: [("Net/", 0), ("app/Net/Guard.swift", 0), ("Ne", 1), ("app", 1)] as [(String, Int32)])
    func ignoreLeavesOutOnlyWhatItNames(path: String, code: Int32) throws {
        try site.scratch.write("app/Info.plist", AppFiles.ats(AppFiles.atsDomain("api.test", leaf: site.pins)))
        try site.configure(apps: "  - { name: shop, pins: app, ignore: [{ path: \(path), reason: never shipped }] }")
        #expect(try gate().code == code)
    }

    @Test(arguments: ["sha256", "sha1"])
    func aFingerprintCanTakeThePlaceOfValidation(hash: String) throws {
        let own = try LabCertificate(.server(["box.test"]))
        try site.scratch.write("box", chain: [own])
        try site.scratch.write("again", chain: try site.renewed(key: own.key, names: ["box.test"]))
        let hex = try site.scratch.shell("openssl x509 -in box.pem -noout -fingerprint -\(hash)").trimmed
        for (validates, outcome) in [(false, "connects"), (true, "refused")] {
            try site.configure(
                apps:
                    "  - { name: box, pins: [{ hosts: [box.test], certificate_\(hash): [\"\(hex)\"], validates: \(validates) }] }"
            )
            #expect(try gate("box").outcomes == [outcome])
            #expect(try gate("again").outcomes == ["refused"])
        }
    }

    @Test(arguments: [
        "const char ca[] PROGMEM = R\"EOF(\nPEM)EOF\";\nBearSSL::X509List roots(ca);\nvoid f() { client.setTrustAnchors(&roots); }",
        "#define CA \\\nLINES\nvoid f() { client->setCACert(CA); }",
    ])
    func firmwareTrustsOnlyTheRootThatItBakesIn(code: String) throws {
        let lines = site.root.pem.lines.dropLast().map { "\"\($0)\\n\"" }.joined(separator: " \\\n")
        try site.scratch.write(
            "device/main.ino", code.replacing("LINES", with: lines).replacing("\nPEM", with: "\n" + site.root.pem))
        let other = try LabCertificate(.authority("Other Root"))
        try site.scratch.write("other.pem", other.pem)
        try site.scratch.write("moved", chain: [try other.issue(.server(["api.test"]))])
        #expect(
            try ["new", "moved"].flatMap {
                try site.scratch.json("gate --chain \($0).pem --app device --ca-file other.pem").outcomes
            } == ["connects", "refused"])
    }
}

import Foundation
import Lab
import Model
import Support
import Testing

@testable import Samples

/// A package that holds a key in use, where nothing could be read.
struct PackageSearchTests {
    enum Form: CaseIterable {
        case base64, wideBase64, colonHex, raw, fingerprint, der, pem, publicKeyPEM, escapedJSON, decimal, pemInBase64
    }

    let site = try! Site()

    init() throws {
        try site.scratch.write("new", chain: try site.renewed())
        try site.scratch.write("same", chain: try site.renewed(key: site.leaf.key))
        try site.scratch.write("backup", chain: try site.renewed(key: site.backup))
    }

    /// Its Info.plist pins `host`.
    func build(_ code: [UInt8], pinning host: String = "cdn.test", entry: String = "Shop") throws {
        try site.scratch.write(
            "Payload/Shop.app/Info.plist",
            AppFiles.ats(
                AppFiles.atsDomain(
                    host, leaf: site.pins.map { host == "api.test" ? $0 : Pin(digest: $0.digest.reversed()) })))
        try site.scratch.write("Payload/Shop.app/" + entry, bytes: code)
        try site.scratch.shell("rm -f Shop.ipa; zip -qr Shop.ipa Payload")
        try site.configure(apps: "  - { name: shop, pins: Shop.ipa }", "state: state.db")
    }

    func gate(_ chain: String) throws -> Finished {
        try site.scratch.json("gate api.test --chain \(chain).pem --replaces site.pem")
    }

    func bytes(_ form: Form) throws -> [UInt8] {
        let pin = site.leaf.pin
        return switch form {
        case .base64: Array(pin.base64.utf8)
        case .wideBase64: pin.base64.utf8.flatMap { [$0, 0] }
        case .colonHex: Array(pin.digest.map { [$0].hex.uppercased() }.joined(separator: ":").utf8)
        case .raw: pin.digest
        case .fingerprint: Array(try site.scratch.shell("openssl x509 -in site.pem -outform der | sha1sum").utf8)
        case .escapedJSON: Array(pin.base64.replacing("+", with: "\\u002B").replacing("=", with: "\\u003d").utf8)
        case .decimal: Array("\(pin.digest)".utf8)
        case .pemInBase64: Array(Data(site.leaf.pem.utf8).base64EncodedString().utf8)
        case .der: site.leaf.der
        case .pem: Array(site.leaf.pem.utf8)
        case .publicKeyPEM: Array(try site.scratch.shell("openssl pkey -in site.key -pubout").utf8)
        }
    }

    @Test(arguments: Form.allCases)
    func aHitIsAGapThatNamesItsEntry(form: Form) throws {
        try build(Array(repeating: 0x41, count: (1 << 18) - 9) + bytes(form))
        let result = try gate("new")
        #expect(result.outcomes == ["unknown"])
        #expect(result.findings("pins-unreadable").texts("file") == ["Shop.ipa!Payload/Shop.app/Shop"])
        #expect(result.findings("pins-unreadable")[0]["message"].text.hasSuffix("is not there."))
    }

    @Test func aHitHoldsANewKeyAndNoRenewalThatKeepsIt() throws {
        try build(try bytes(.base64))
        try site.scratch.shell("mkdir tls; cp site.pem tls/fullchain.pem; cp site.key tls/privkey.pem")
        let actions = try ["new", "same"].map {
            try site.scratch.json("hook --chain \($0).pem --key \($0).key --install-to tls").json["decisions"][0][
                "action"]
        }
        #expect(actions == ["held-back", "installed"])
    }

    @Test func checkRemembersTheKeyThatThePackageHolds() throws {
        try build(try bytes(.raw))
        let server = try LabServer(site.chain)
        #expect(try site.scratch.json("check api.test --connect \(server.address)").outcomes == ["unknown"])
        try server.serve(try site.renewed())
        #expect(try site.scratch.json("check api.test --connect \(server.address)").outcomes == ["unknown"])
    }

    @Test func anEntryInTheConfigStandsForTheHit() throws {
        try build(try bytes(.base64) + site.backup.pin.digest)
        try site.configure(
            apps: "  - { name: shop, pins: [Shop.ipa, \(inline(site.pins, "stands_for: Shop.app/Shop"))] }")
        #expect(try ["same", "new"].flatMap { try gate($0).outcomes } == ["connects", "refused"])
        try site.scratch.shell("echo \(site.leaf.pin) >Payload/Shop.app/Shop; zip -qr Shop.ipa Payload")
        #expect(try gate("same").problems == ["warning pins-stale", "warning pins-unreadable"])
    }

    @Test func aPolicyExplainsACopyOfItsPinsOnlyAsFarAsTheCopyGoes() throws {
        try build(try bytes(.base64), pinning: "api.test")
        #expect(try ["same", "backup"].flatMap { try gate($0).outcomes } == ["connects", "unknown"])
    }

    @Test func aBuildWhoseCodeLostTheServedKeyFailsTheReleaseGate() throws {
        try build(try bytes(.base64))
        try site.scratch.shell("cp Shop.ipa old.ipa")
        let lint = "lint Shop.ipa --previous old.ipa --chain site.pem"
        #expect(try site.scratch.json(lint).findings("pin-dropped").isEmpty)
        try build(Array(strayPin().base64.utf8))
        #expect(try site.scratch.json(lint).problems == ["warning pin-dropped"])
    }

    @Test func aGeneralBundleOfRootsIsNoHit() throws {
        let others = try (0..<25).map { try LabCertificate(.authority("Root \($0)")).pem }.joined()
        try build(Array((others + site.root.pem).utf8), entry: "Frameworks/cacert.pem")
        #expect(try gate("new").outcomes == ["connects"])
        #expect(try gate("new").findings("code-not-read").texts("severity") == ["info"])
        try build(Array(site.root.pem.utf8), entry: "Frameworks/cacert.pem")
        #expect(try gate("new").outcomes == ["unknown"])
    }

    @Test func anEncryptedBinaryIsSaidToBe() throws {
        let words: [UInt32] = [0xFEED_FACF, 0, 0, 2, 1, 24, 0, 0, 0x2C, 24, 0, 0, 1, 0]
        try build(words.flatMap { word in (0..<4).map { UInt8(truncatingIfNeeded: word >> (8 * $0)) } })
        #expect(try gate("new").outcomes == ["unknown"])
        #expect(try gate("new").findings("pins-unreadable").contains { $0["message"].text.contains("encrypted") })
        #expect(try gate("site").code == 0)
    }

    @Test(arguments: [(Form.raw, "--chain site.pem", "unknown"), (.base64, "", "unknown"), (.raw, "", "connects")])
    func aSavedReleaseKeepsWhatWasFoundAndSaysWhatWasCovered(form: Form, flags: String, outcome: String) throws {
        try build(try bytes(form))
        try site.scratch.pinwatch("inspect Shop.ipa --release 1 --save saved.json \(flags)")
        try site.scratch.shell("rm Shop.ipa")
        try site.configure(apps: "  - { name: shop, releases_from: saved.json }")
        #expect(try gate("new").outcomes == [outcome])
        #expect(
            try site.scratch.json("lint").findings("code-not-read")[0]["message"].text.contains(
                flags.isEmpty ? "base64" : site.leaf.pin.base64))
    }

    @Test(arguments: [("TrustKit_TrustKit.bundle/Info.plist", ""), ("Shop", "TSKPinnedDomains")])
    func trustKitIsNoticedWhenItIsLinkedStatically(entry: String, text: String) throws {
        try build(Array(text.utf8), entry: entry)
        #expect(try gate("new").outcomes == ["unknown"])
    }

    @Test(arguments: [("package:http/", 1), ("package:cupertino_http/", 0)])
    func dartIgnoresThePlatformsPins(code: String, warnings: Int) throws {
        try build(Array(code.utf8), entry: "Frameworks/App.framework/App")
        #expect(try site.scratch.json("lint Shop.ipa").findings("pinning-bypassed").count == warnings)
    }

    @Test func aRequestIsJudgedByThePackagesCodeToo() throws {
        try site.scratch.shell("openssl req -new -key backup.key -subj /CN=api.test -out request.pem")
        try build(Array("nothing".utf8), pinning: "api.test")
        #expect(try gate("request").code == 0)
        try build(Array(site.issuer.pin.base64.utf8), pinning: "api.test")
        #expect(try gate("request").problems == ["warning pins-unreadable"])
    }
}

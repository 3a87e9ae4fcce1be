import Foundation
import Lab
import Model
import Testing

@testable import Samples

extension Finished {
    /// Each policy as its host and pins.
    var policies: [String] {
        json["policies"].list.map { ([$0["host"].text] + $0["pins"].list.texts("pin")).joined(separator: " ") }
    }
}

struct PackageTests {
    let site = try! Site()

    func build(_ config: String, _ flags: String = "") throws {
        try site.scratch.write("res/xml/pins.xml", config)
        try site.scratch.write("res/raw/ca.pem", site.root.pem)
        try site.scratch.shell("\(repository)/Tests/EndToEnd/Peers/make-android-packages \(flags)")
    }

    func essentials(_ path: String) throws -> [[Tree]] {
        let result = try site.scratch.json("inspect \(path)")
        try #require(result.code == 0, "\(result.err)")
        let policies = result.json["policies"].list.map {
            [$0["host"], $0["includeSubdomains"], $0["expires"], $0["client"]]
                + $0["pins"].list.flatMap { [$0["pin"], $0["line"]] }
        }
        return policies + result.json["domains"].list.map { [$0["host"], $0["anchors"]] }
    }

    @Test func everyAndroidPackageGivesThePoliciesOfItsSource() throws {
        let nested = AppFiles.androidDomain(
            "pay.test", nil, more: "<trust-anchors><certificates src=\"@raw/ca\"/></trust-anchors>")
        try build(
            AppFiles.android(
                AppFiles.androidDomain("api.test", site.pins, subdomains: true, expires: "2040-01-01", more: nested)))
        try site.scratch.shell(
            "mkdir splits; cp short.apk splits/base-master.apk; zip -qr app.apks splits; python3 -m zipfile -e proto.apk x"
        )
        let source = try essentials("res/xml/pins.xml")
        #expect(source.count == 4)
        for path in ["app.apk", "short.apk", "proto.apk", "app.aab", "app.apks"] {
            #expect(try essentials(path) == source, "\(path)")
        }
        try site.configure(apps: "  - { name: shop, releases: [{ pins: app.aab }] }")
        #expect(try site.scratch.json("gate --chain site.pem").verdicts.texts("release") == ["4.2"])
    }

    @Test func everyQualifiedVariantMustAccept() throws {
        try site.scratch.write(
            "res/xml-v28/pins.xml", AppFiles.android(AppFiles.androidDomain("api.test", [strayPin()])))
        try build(AppFiles.android(AppFiles.androidDomain("api.test", site.pins)))
        for path in ["short.apk", "app.aab"] {
            #expect(
                try site.scratch.json("gate --chain site.pem --ca-file roots.pem --app \(path)").outcomes == ["refused"]
            )
        }
    }

    @Test func pinsInCompiledCodeAreUnknownUntilTheirHostsAreGiven() throws {
        try build(AppFiles.android(AppFiles.androidDomain("other.test", site.pins)))
        try site.scratch.write(
            "classes.dex", String(repeating: "x", count: (1 << 18) - 20) + "sha256/\(site.leaf.pin)\0")
        try site.scratch.shell("zip -q app.apk classes.dex && zip -qd app.apk res/raw/ca.pem")
        for (pins, outcome) in [
            ("app.apk", "unknown"), ("[app.apk, \(inline(site.pins, "client: okhttp"))]", "connects"),
        ] {
            try site.configure(apps: "  - { name: shop, pins: \(pins) }")
            #expect(try site.scratch.json("gate --chain site.pem api.test").outcomes == [outcome])
        }
    }

    @Test func aPackageIsGatedAgainstItsSource() throws {
        let config = AppFiles.android(AppFiles.androidDomain("api.test", site.pins))
        try build(config)
        #expect(try site.scratch.json("lint app.apk --against res").code == 0)
        try build(config, "--debug-mode")
        #expect(try site.scratch.json("lint app.apk --against res").problems == ["critical pinning-bypassed"])
        try build(config)
        try site.scratch.write(
            "res/xml/pins.xml", AppFiles.android(AppFiles.androidDomain("api.test", [site.leaf.pin, strayPin()])))
        #expect(try site.scratch.json("lint app.apk --against res").problems == ["critical pins-missing"])
        let change = try site.scratch.json("inspect --diff app.apk res").json["changes"][0]
        #expect([change["added"][0].text, change["dropped"][0].text] == [strayPin().base64, site.backup.pin.base64])
    }

    @Test func anIPAGivesThePoliciesOfItsBundles() throws {
        let identity =
            "<dict>\n<key>CFBundleIdentifier</key><string>test.shop</string><key>CFBundleShortVersionString</key><string>4.2</string>"
        let plist = AppFiles.ats(AppFiles.atsDomain("api.test", leaf: site.pins)).replacing(
            "<dict>", with: identity, maxReplacements: 1)
        try site.scratch.write("Payload/Shop.app/Info.plist", plist)
        try site.scratch.write("Payload/Shop.app/Frameworks/Kit.framework/Info.plist", "junk")
        try site.scratch.shell("zip -qr app.ipa Payload")
        #expect(try essentials("app.ipa") == essentials("Payload/Shop.app/Info.plist"))
        #expect(try site.scratch.json("inspect app.ipa").json["apps"][0]["version"] == "4.2")
        try site.scratch.write(
            "Payload/Shop.app/PlugIns/Share.appex/Info.plist",
            AppFiles.ats(AppFiles.atsDomain("share.test", ca: [site.root.pin])))
        try site.scratch.shell(
            "zip -qr app.ipa Payload; mkdir -p a.xcarchive/Products; cp -r Payload a.xcarchive/Products/Applications")
        for path in ["app.ipa", "Payload/Shop.app", "a.xcarchive"] {
            #expect(
                try site.scratch.json("inspect \(path)").json["policies"].list.texts("host") == [
                    "api.test", "share.test",
                ])
        }
    }

    @Test(arguments: [
        ("zip -qr -P pw bad.zip Payload", "is encrypted"),
        ("zip -qr bad.zip Payload; truncate -s -30 bad.zip", "truncated or damaged archive"),
        ("truncate -s 20M Payload/A.app/Info.plist; zip -qr bad.zip Payload", "over the limit of 16 MiB"),
        ("zip -qr bad.zip Payload; truncate -s 5G bad.zip", "over the limit of 4 GiB"),
        ("zip -q a.apk site.pem; zip -q b.apk a.apk; zip -q bad.zip b.apk", "no IPA, APK"),
        ("echo text >AndroidManifest.xml; zip -q bad.zip AndroidManifest.xml", "damaged compiled resource"),
    ])
    func aBadArchiveIsRefusedWithItsCause(making: String, cause: String) throws {
        try site.scratch.write("Payload/A.app/Info.plist", AppFiles.plist(""))
        try site.scratch.shell(making)
        let result = try site.scratch.pinwatch("inspect bad.zip")
        #expect(result.code == 3 && result.err.contains(cause), "\(result.err)")
    }

    @Test func everySplitOfABundleIsRead() throws {
        try build(AppFiles.android(AppFiles.androidDomain("api.test", site.pins)))
        try site.scratch.shell(
            "zip -q part.apk site.pem; for n in {10..80}; do cp part.apk a$n.apk; done; cp short.apk remoteconfig.apk; zip -q app.apks a??.apk remoteconfig.apk"
        )
        #expect(try essentials("app.apks") == essentials("short.apk"))
    }

    @Test func everyBaseOfABundleMustAccept() throws {
        try build(AppFiles.android(AppFiles.androidDomain("api.test", site.pins)))
        try site.scratch.shell("cp short.apk a.apk; cp short.apk b.apk; zip -q same.apks a.apk b.apk")
        #expect(try essentials("same.apks") == essentials("a.apk"))
        try build(AppFiles.android(AppFiles.androidDomain("api.test", [strayPin(1), strayPin(2)])))
        try site.scratch.shell("zip -q two.apks a.apk short.apk")
        #expect(try site.scratch.json("gate --chain site.pem --ca-file roots.pem --app two.apks").code == 2)
    }

    @Test(arguments: [
        "cp short.apk a.apk; head -c 9000 /dev/urandom >rest; zip -0q all.zip a.apk rest; head -c -4000 all.zip >bad.apk",
        "python3 -c \"b = bytearray(open('short.apk', 'rb').read()); b[-14] -= 1; b[-12] -= 1; open('bad.apk', 'wb').write(b)\"",
    ])
    func aPartOfAnArchiveIsNotTakenForTheWhole(damage: String) throws {
        try build(AppFiles.android(AppFiles.androidDomain("api.test", site.pins)))
        try site.scratch.shell(damage)
        #expect(try site.scratch.pinwatch("inspect bad.apk").err.contains("is a truncated or damaged archive"))
    }
}

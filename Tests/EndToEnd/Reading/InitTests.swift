import Lab
import Support
import System
import Testing

@testable import Samples

struct InitTests {
    let site = try! Site(names: ["shop.test", "api.shop.test"])
    var scratch: Scratch { site.scratch }
    var pins: String { AppFiles.android(AppFiles.androidDomain("shop.test", site.pins, subdomains: true)) }

    func check(_ flags: String = "") throws -> Finished {
        let server = try LabServer(site.chain)
        return try withExtendedLifetime(server) {
            try scratch.json("check --ca-file roots.pem --connect \(server.address) \(flags)")
        }
    }

    func hosts(_ result: Finished) -> [String] { result.json["observations"].list.texts("host") }

    @Test func aTreeGivesItsNameVersionDevicesAndSubdomains() throws {
        try scratch.write("repo/app/src/main/res/xml/pins.xml", pins)
        try scratch.write(
            "repo/app/src/main/AndroidManifest.xml",
            #"<manifest><application android:networkSecurityConfig="@xml/pins"/></manifest>"#)
        try scratch.write("repo/app/build.gradle", "applicationId 'test.shop'\nversionName '4.2'\nminSdk 29\n")
        try scratch.write("repo/app/src/main/java/Api.kt", #"val base = "https://api.shop.test/""#)
        #expect(try scratch.pinwatch("init repo").out.contains("It watches shop.test and api.shop.test."))
        #expect(try scratch.read("pinwatch.yaml").contains(#"{ version: "4.2", pins: "repo", devices: android-10.. }"#))
        let result = try check()
        #expect(hosts(result) == ["shop.test", "api.shop.test"])
        #expect(result.verdicts.texts("app").distinct == ["test.shop"])
        #expect(result.findings("unwatched-pattern").isEmpty)
    }

    @Test func aPackagesSubdomainsAreWatchedAndSaved() throws {
        try scratch.write("res/xml/pins.xml", pins)
        try scratch.write("res/values/urls.xml", #"<resources><string name="api">api.shop.test</string></resources>"#)
        try scratch.shell(repository.joining("Tests/EndToEnd/Peers/make-android-packages"))
        try scratch.pinwatch("inspect app.apk --save saved.json")
        for app in ["app.apk", "app.aab", "saved.json"] {
            #expect(hosts(try check("--app " + app)) == ["shop.test", "api.shop.test"], "\(app)")
        }
    }

    @Test func aPatternWithNoKnownSubdomainIsSaid() throws {
        let plist = AppFiles.ats(AppFiles.atsDomain("shop.test", leaf: site.pins, subdomains: true))
        let names =
            "<key>CFBundleIdentifier</key><string>test.shop</string><key>CFBundleShortVersionString</key><string>4.2</string>"
        try scratch.write("Info.plist", plist.replacing("<dict>\n", with: "<dict>\n" + names, maxReplacements: 1))
        #expect(
            try scratch.pinwatch("init Info.plist").out.contains(#"Add the hosts that the app uses under "shop.test""#))
        let result = try check()
        #expect(result.code == 0)
        #expect(result.findings("unwatched-pattern").texts("severity") == ["info"])
        #expect(result.verdicts.map { "\($0["app"].text) \($0["release"].text)" } == ["test.shop 4.2"])
    }
}

import AppPins
import Model
import Support
import Testing
import Verdicts

@testable import Samples

/// Each app pins shop.test and all that is under it.
struct NamedHostsTests {
    let scratch = try! Scratch()

    func hosts(in path: String) throws -> [String] {
        let reader = SourceReader(scratch[path])
        var search = NamedHosts()
        return try search.adding(to: try reader.read().sources, from: [reader]).flatMap { $0.draft.namedHosts ?? [] }
            .map(\.label)
    }

    func hosts(inTreeWith name: String, _ text: String) throws -> [String] {
        let exempt = AppFiles.androidDomain("open.shop.test", [])
        let pinned = AppFiles.androidDomain("shop.test", [strayPin(1), strayPin(2)], subdomains: true)
        try scratch.write("repo/app/src/main/res/xml/pins.xml", AppFiles.android(pinned, exempt))
        try scratch.write("repo/" + name, text)
        return try hosts(in: "repo")
    }

    @Test(arguments: [
        ("Api.kt", #"val base = "https://api.shop.test/v1/""#),
        ("Api.swift", #"parts.host = "API.Shop.test""# + "\nlet other = \"api.shop.test\""),
        ("api.ts", "fetch(`wss://api.shop.test:443/${path}`)"),
        ("app/src/main/res/values/urls.xml", "<string name=\"a\">api.shop.test</string>"),
        ("app/build.gradle", #"release { buildConfigField "String", "URL", "\"https://api.shop.test\"" }"#),
        ("settings.JSON", #"{"url": "https:\/\/api.shop.test\/"}"#),
        (".env.production", "URL=https://api.shop.test # live"),
        ("Release.xcconfig", "BASE = shop.test\nOWN = $(BASE)\nURL = https:/$()/api.$(OWN)/v1"),
        ("Api.kt", #"const val D = "shop.test"; val a = "https://api.$D/v1""#),
        ("Api.java", #"static final String D = "shop.test"; String a = "https://api." + D + "/v1";"#),
        ("Api.swift", #"let domain: String = "shop.test"; let a = "https://api.\(domain)""#),
        ("Release.xcconfig", "URL = https:/$()/api.shop.test"),
        ("Info.plist", AppFiles.plist("<key>Server</key><string>api.shop.test</string>")),
    ])
    func aNameThatShipsIsFound(file: String, text: String) throws {
        #expect(try hosts(inTreeWith: file, text) == ["api.shop.test"])
    }

    @Test(arguments: [
        ("Api.kt", "// https://old.shop.test\n/* \"x.shop.test\" */"),
        ("Api.kt", #"val a = "https://$env.shop.test"; val b = "https://${env}-api.shop.test""#),
        (
            "Api.kt",
            #"val a = "help@mail.shop.test"; val b = "http://plain.shop.test"; val c = "https://a.shop.test.evil.test""#
        ),
        (
            "Api.kt",
            #"val a = "https://myshop.test"; val b = "api.shop.test.cer"; val c = "https://open.shop.test"; val d = "api-%d.shop.test""#
        ),
        ("Api.swift", "#if DEBUG\nlet a = \"https://dev.shop.test\"\n#endif"), ("README.md", "https://docs.shop.test"),
        ("app/src/staging/java/Api.kt", #"val a = "https://stage.shop.test""#),
        (".env.development", "URL=https://dev.shop.test"),
        ("app/build.gradle", #"debug { buildConfigField "String", "URL", "\"https://dev.shop.test\"" }"#),
        ("settings.gradle", #"repositories { maven { url "https://nexus.shop.test/" } }"#),
        ("package-lock.json", #"{"resolved": "https://npm.shop.test/a.tgz"}"#),
        ("pinwatch.yaml", "endpoints: [gone.shop.test]"),
        ("Info.plist", AppFiles.plist("<key>legacy.shop.test</key><true/>")),
    ])
    func anyOtherIsNot(file: String, text: String) throws {
        #expect(try hosts(inTreeWith: file, text) == [])
    }

    @Test func aPortIsKept() throws {
        #expect(try hosts(inTreeWith: "Api.kt", #"val base = "https://a.b.shop.test:8443/""#) == ["a.b.shop.test:8443"])
    }

    @Test(arguments: [
        ("Shop", "\0https://api.shop.test/v1\0"), ("Shop", "\0\u{D}api.shop.test\0junkyapi2.shop.testMore\0"),
        ("main.jsbundle", "userhttps://api.shop.testingfoobare.shop.testNext"),
        ("main.js", "a={h:'api.shop.test'};b.x.shop.test()"),
    ])
    func compiledCodeIsSearched(entry: String, text: String) throws {
        try scratch.write(
            "Shop.app/Info.plist", AppFiles.ats(AppFiles.atsDomain("shop.test", ca: [strayPin()], subdomains: true)))
        try scratch.write("Shop.app/terms.html", "<a href=\"https://www.shop.test/\">")
        try scratch.write("Shop.app/" + entry, text)
        #expect(try hosts(in: "Shop.app") == ["api.shop.test"])
    }
}

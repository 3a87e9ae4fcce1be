import Foundation
import Testing

@testable import Samples

/// No part of a tree is passed over in silence.
struct SourceTreeTests {
    let site = try! Site()
    let gate = "gate --chain site.pem --ca-file roots.pem --app repo api.test --format json"

    init() throws {
        try site.scratch.write("repo/res/xml/pins.xml", AppFiles.android(AppFiles.androidDomain("api.test", site.pins)))
    }

    func judge() throws -> Finished { try site.scratch.withoutPrivilege(gate) }
    var refusingCode: String { "CertificatePinner.Builder().add(\"api.test\", \"sha256/\(strayPin())\").build()" }

    @Test func aHugeFileIsAnErrorOnlyIfItPins() throws {
        let filler = String(repeating: "// filler\n", count: 1_700_000)
        try site.scratch.write("repo/bundle.js", filler)
        #expect(try judge().code == 0)
        try site.scratch.write("repo/Net.kt", filler + refusingCode)
        let result = try judge()
        #expect(result.code == 3 && result.outcomes == ["unknown"])
        #expect(result.err == "pinwatch: repo/Net.kt: is over the limit of 16 MiB\n")
    }

    @Test(arguments: ["net", "net/Net.kt", "build.gradle"])
    func whatMayNotBeReadIsAnError(path: String) throws {
        try site.scratch.write(
            "repo/net/Net.kt", "CertificatePinner.Builder().add(\"b.test\", BuildConfig.PIN).build()")
        try site.scratch.write("repo/build.gradle", "android { }")
        try site.scratch.shell("chmod 0 repo/\(path)")
        let result = try judge()
        try site.scratch.shell("chmod 700 repo/\(path)")
        #expect(result.code == 3 && result.outcomes == ["unknown"])
        #expect(result.err == "pinwatch: repo/\(path): cannot be read: permission denied\n")
    }

    @Test func aLinkIntoAClosedFolderIsAnError() throws {
        try site.scratch.write("closed/net/Net.kt", refusingCode)
        try site.scratch.shell("ln -s ../closed/net repo/net; chmod 0 closed")
        let result = try judge()
        try site.scratch.shell("chmod 700 closed")
        #expect(result.code == 3 && result.err == "pinwatch: repo/net: cannot be read: permission denied\n")
    }

    @Test func aLinkedFolderIsReadOnceAndALoopNever() throws {
        try site.scratch.write("shared/Net.kt", refusingCode)
        try site.scratch.shell("ln -s .. repo/up; ln -s . repo/here; ln -s ../repo shared/back")
        #expect(try judge().outcomes == ["connects"])
        try site.scratch.shell("ln -s ../shared repo/one; ln -s ../shared repo/two")
        #expect(try judge().outcomes == ["refused"])
        #expect(try site.scratch.json("inspect repo").json["policies"].list.texts("client") == ["okhttp", "android"])
    }

    @Test(arguments: [("@xml/pins", true), ("${config}", true), ("@xml/pins_old", false), (nil, false)])
    func aConfigThatNoManifestNamesIsReported(value: String?, isNamed: Bool) throws {
        let attribute = value.map { "android:networkSecurityConfig=\"\($0)\"" } ?? ""
        try site.scratch.write("repo/AndroidManifest.xml", "<manifest><application \(attribute)/></manifest>")
        try site.scratch.write("repo/res/xml/pins_old.xml", AppFiles.android(""))
        #expect(try judge().problems == (isNamed ? [] : ["warning pinning-bypassed"]))
    }

    @Test(arguments: [
        ": >Info.plist", "echo '<plist><dict><key>NSApp' >Info.plist", "ln -s gone Info.plist",
        "echo 'version https://git-lfs.example/spec/v1' >Info.plist", ": >res/xml/net.xml", "rm res/xml/net.xml",
        "truncate -s 12 res/xml/net.xml",
    ])
    func aPinFileThatHasLostItsSignsIsAGap(damage: String) throws {
        try site.scratch.write(
            "repo/AndroidManifest.xml",
            #"<manifest xmlns:android="urn:a"><application android:networkSecurityConfig="@xml/net"/></manifest>"#)
        try site.scratch.write("repo/res/xml/net.xml", AppFiles.android(""))
        try #require(try judge().findings("pins-unreadable").isEmpty)
        try site.scratch.shell("cd repo; \(damage)")
        #expect(try judge().code == 1)
        #expect(try judge().outcomes == ["unknown"])
    }

    @Test func aDomainThatTheBuildFillsInIsAGap() throws {
        #expect(
            try site.gate(AppFiles.android(AppFiles.androidDomain("${apiHost}", site.pins))).outcomes == ["unknown"])
    }
}

import Foundation
import Lab
import Model
import PKI
import Support
import Testing

@testable import Samples

struct LintTests {
    let site = try! Site()

    func lint(_ file: String) throws -> Set<String> {
        try site.scratch.write("app.xml", file)
        return try site.scratch.json("lint app.xml").problems
    }

    func android(_ pins: any CustomStringConvertible...) -> String {
        AppFiles.android(AppFiles.androidDomain("api.test", pins))
    }

    @Test func eachMistakeHasItsFindingAndASoundSetIsQuiet() throws {
        #expect(try lint(android(site.leaf.pin, site.backup.pin)) == [])
        #expect(try lint(android(site.leaf.pin, site.leaf.pin)) == ["warning no-backup-pin"])
        #expect(
            try lint(android(site.leaf.pin, String(repeating: "B", count: 43))) == [
                "warning no-backup-pin", "warning dummy-pin",
            ])
        #expect(
            try lint(android(site.leaf.pin, Pin(digest: Digest.sha256([])))) == [
                "warning no-backup-pin", "warning wrong-hash",
            ])
        #expect(
            try lint(
                android("brzvtCELCIZUo4sD/qPX0ccRtPsd3DY6RfmxpOU9oB4=", "jQJTbIh0grw0/1TkHSumWb+Fs0Ggogr621gT3PvPKG0="))
                == ["warning intermediate-pin"])
        #expect(
            try lint(AppFiles.ats(AppFiles.atsDomain("api.test", leaf: site.pins, ca: [site.root.pin]))) == [
                "warning leaf-and-ca-pins"
            ])
        let reports = "<key>TSKReportUris</key><array><string>https://api.test/reports</string></array>"
        #expect(
            try lint(AppFiles.trustKit(AppFiles.trustKitDomain("api.test", site.pins, more: reports))) == [
                "warning pinned-lifeline"
            ])
    }

    @Test func aKeyWithATinyScalarIsCritical() throws {
        try site.scratch.write(
            "tiny.der",
            bytes: [0x30, 0x31, 2, 1, 1, 4, 32] + [UInt8](repeating: 0, count: 31) + [
                77, 0xa0, 10, 6, 8, 0x2a, 0x86, 0x48, 0xce, 0x3d, 3, 1, 7,
            ])
        #expect(
            try lint(android(site.leaf.pin, try site.scratch.pinwatch("pin tiny.der").out.trimmed)) == [
                "critical weak-key"
            ])
    }

    @Test func aConfigAddsSlipsStacksAndOldReleases() throws {
        try site.scratch.write("app.xml", android(strayPin(1), strayPin(2)))
        let releases =
            "{ version: 4.9, pins: [\(inline([strayPin()]))] }, { version: 4.10, pins: [app.xml, \(inline(site.pins, "client: okhttp"))] }"
        try site.configure(apps: "  - { name: shop, releases: [\(releases)] }", "endpoints: [apj.test]")
        let result = try site.scratch.json("lint")
        #expect(
            result.problems == ["warning pins-disagree", "warning not-pinned"]
                && result.findings("no-backup-pin").texts("severity") == ["info"])
    }

    @Test func checkAddsWhatNeedsTheLiveChain() throws {
        let server = try LabServer(site.chain)
        try site.scratch.write("backup.key", site.backup.pem)
        func check(_ pins: [Pin], _ endpoint: String = "", more: String = "level: any") throws -> Finished {
            try site.configure(
                apps: "  - { name: shop, pins: [\(inline(pins, more))] }",
                "endpoints: [{ host: api.test, \(endpoint) }]")
            return try site.scratch.json("check --connect \(server.address)")
        }
        #expect(try check([site.leaf.pin, site.issuer.pin]).problems == ["warning no-backup-pin"])
        #expect(
            try check([site.leaf.pin, strayPin()], "backup_keys: backup.key").problems == ["warning backup-not-pinned"])
        #expect(try check(site.pins, more: "key_types: [RSA 2048]").verdicts[0]["reason"] == "unsupported-key")
        let point = Array(site.leaf.der[site.leaf.der.firstRange(of: [3, 0x42, 0])!.upperBound...].prefix(65))
        let mistaken = try check([site.leaf.der, point].map { Pin(digest: Digest.sha256($0)) }).findings("wrong-hash")
        #expect(
            mistaken.texts("fix") == mistaken.map { _ in "The right pin is \(site.leaf.pin)." }
                && mistaken.map { $0["message"].text.contains("bare key") } == [false, true])
        _ = try check(site.pins, "next_key: backup.key")
        try site.scratch.write("new.xml", android(site.leaf.pin, strayPin()))
        #expect(
            try site.scratch.json("check --config pinwatch.yaml --app new.xml --connect \(server.address)").findings(
                "lockout"
            ).texts("app") == ["new.xml"])
    }

    @Test func savedPinsJudgeAsTheirSourcesDidAndTakeSharesFromACSV() throws {
        try site.scratch.write("res/raw/ca.pem", site.issuer.pem)
        try site.scratch.write(
            "res/xml/a.xml",
            AppFiles.android(
                AppFiles.androidDomain(
                    "api.test", site.pins, more: "<trust-anchors><certificates src=\"@raw/ca\"/></trust-anchors>")))
        try site.scratch.write("b.xml", android(strayPin(1), strayPin(2)))
        try site.scratch.shell(
            "mkdir pins; \(pinwatchPath) inspect res/xml/a.xml --save pins/a.json --release 4.2; \(pinwatchPath) inspect b.xml --save pins/b.json --release 4.1; rm -r res b.xml"
        )
        try site.scratch.write(
            "users.csv",
            "Export of 1 March\r\n\r\nApp version;Active users\r\n4.2 (420);\"7,000\"\r\nv4,1;2.000\r\n3.0;1000\r\nTotal;10000\r\n"
        )
        try site.configure(apps: "  - { name: shop, releases_from: pins/*.json, adoption: users.csv }")
        let direct = try site.scratch.json("gate --chain site.pem")
        #expect(
            direct.outcomes == ["connects", "refused", "unknown"]
                && direct.verdicts.map { $0["share"] } == [70, 20, 10])
        try site.scratch.pinwatch("inspect --save all.json --at \((Date() - 31 * .day).iso)")
        try site.scratch.write("pinwatch.yaml", "releases_from: all.json\nca_files: roots.pem\n")
        let shared = try site.scratch.json("gate --chain site.pem")
        #expect(shared.verdicts == direct.verdicts && shared.problems.contains("warning pins-stale"))
    }

    @Test func initWritesAWorkingConfigOnce() throws {
        try site.scratch.write(
            "my app.xml", AppFiles.android(AppFiles.androidDomain("test", site.pins, subdomains: true)))
        try site.certbot(versions: [site.chain])
        #expect(try site.scratch.pinwatch("init --renewal le", "my app.xml").code == 0)
        #expect(
            try site.scratch.json("renewal --ca-file roots.pem").findings("renewal-will-rekey").texts("host") == [
                "api.test"
            ])
        let written = try site.scratch.read("pinwatch.yaml")
        #expect(
            try written.contains("host: \"api.test\"") && site.scratch.pinwatch("init", "my app.xml").code == 3
                && site.scratch.read("pinwatch.yaml") == written)
    }
}

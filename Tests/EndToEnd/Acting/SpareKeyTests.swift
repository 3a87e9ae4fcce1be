import Foundation
import Lab
import Model
import Support
import Testing

@testable import Samples

struct SpareKeyTests {
    let site = try! Site()
    let server: LabServer

    init() throws {
        server = try LabServer(site.chain)
        try site.scratch.write("backup.key", site.backup.pem)
        try configure()
    }

    func configure(apps: String? = nil, _ settings: String = "") throws {
        try site.configure(
            apps: apps, "state: state.db\nendpoints: [{ host: api.test, connect: \"\(server.address)\", \(settings) }]")
    }

    @Test func startMakesAKeyAndSnippetsThatTakeIt() throws {
        try site.scratch.write("app.xml", AppFiles.android(AppFiles.androidDomain("api.test", site.pins)))
        try configure(apps: "  - { name: shop, pins: app.xml }")
        let result = try site.scratch.json("rotate start api.test --key-out next.key")
        let key = try site.scratch.read("next.key")
        #expect(try site.scratch.shell("stat -c %a next.key") == "600\n" && !result.out.contains(key.lines[1]))
        #expect(try site.scratch.pinwatch("rotate api.test --to next.key").code != 0)
        try site.scratch.write("app.xml", AppFiles.android(result.json["snippets"][0]["text"].text))
        #expect(try ["rotate api.test --to next.key", "check"].map { try site.scratch.pinwatch($0).code } == [0, 0])
        #expect(try site.scratch.pinwatch("rotate start api.test --key-out next.key").code == 3)
        #expect(try site.scratch.read("next.key") == key)
    }

    @Test func startPrintsPinsForEveryHostOnTheCertificate() throws {
        let hosts = ["api.test", "pay.test"]
        try server.serve(try site.renewed(key: site.leaf.key, names: hosts))
        try site.scratch.write(
            "app.xml", AppFiles.android(hosts.map { AppFiles.androidDomain($0, site.pins) }.joined()))
        let endpoints = hosts.map { "{ host: \($0), connect: \"\(server.address)\" }" }
        try site.configure(
            apps: "  - { name: shop, pins: app.xml }", "endpoints: [\(endpoints.joined(separator: ", "))]")
        let snippets = try site.scratch.json("rotate start api.test --key-out next.key").json["snippets"].list
        try site.scratch.write("app.xml", AppFiles.android(snippets.texts("text").joined()))
        #expect(snippets.count == 2)
        #expect(try site.scratch.pinwatch("rotate api.test --to next.key").code == 0)
    }

    @Test func aBackupKeyCountsForEveryHostOnItsCertificate() throws {
        try server.serve(try site.renewed(names: ["api.test", "pay.test"]))
        try site.configure(
            apps: "  - { name: shop, pins: [\(inline(site.pins, hosts: "api.test, pay.test"))] }",
            """
            endpoints:
              - { host: api.test, connect: "\(server.address)", backup_keys: [backup.key] }
              - { host: pay.test, connect: "\(server.address)" }
            """)
        let fixes = try site.scratch.json("check").json["findings"].list.filter { $0["host"] == "pay.test" }.texts(
            "fix")
        #expect(fixes.contains { $0.contains("backup.key") }, "\(fixes)")
    }

    @Test func onlyAPinnedPrivateKeyThatIsNotInUsePassesTheDrill() throws {
        try site.scratch.write("stray.key", try LabKey().pem)
        try site.scratch.shell("openssl pkey -in backup.key -pubout -out backup.pub")
        let codes = try ["backup.key", "stray.key", "site.key", "backup.pub"].map {
            try site.scratch.pinwatch("drill api.test --key \($0)").code
        }
        #expect(codes == [0, 2, 2, 3])
        #expect(
            try site.scratch.json("history").json["entries"].list.texts("severity") == ["info", "warning", "warning"])
    }

    @Test func rotateSaysWhenTheWaitEndsAndWhichBackupNeedsNone() throws {
        let next = try LabKey()
        let days = [Date() - 10 * .day, Date()].map(\.day)
        try site.scratch.write(
            "users.csv", "Date,Version,Users\n\(days[0]),1,40\n\(days[0]),2,60\n\(days[1]),1,20\n\(days[1]),2,80\n")
        let releases =
            "{ version: 1, pins: [\(inline(site.pins))] }, { version: 2, pins: [\(inline(site.pins + [next.pin]))] }"
        try configure(
            apps: "  - { name: shop, tolerate: 5, adoption: users.csv, releases: [\(releases)] }",
            "backup_keys: [backup.key]")
        let rotation = try site.scratch.json("rotate api.test --to \(next.pin)").json["rotation"]
        #expect(rotation["waitEnds"].text == (days[1].start + 20 * .day).day.description)
        #expect(rotation["readyBackup"].text == site.backup.pin.base64)
    }
}

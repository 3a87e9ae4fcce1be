import Foundation
import Lab
import Model
import Support
import Testing

@testable import Samples

struct HistoryTests {
    let site = try! Site()
    let server: LabServer

    init() throws {
        server = try LabServer(site.chain)
        try configure()
        #expect(try changes(site.chain) == [])
    }

    func configure(apps: String? = nil, _ endpoint: String = "why: test") throws {
        try site.configure(
            apps: apps,
            "state: state.db\nendpoints: [{ host: api.test, connect: [\"\(server.address)\"], \(endpoint) }]")
    }

    func changes(_ chain: [LabCertificate], _ flags: String = "") throws -> [String] {
        try server.serve(chain)
        return try site.scratch.json("check \(flags)").json["findings"].list.filter { $0["since"] != .null }.map {
            "\($0["severity"].text) \($0["code"].text)"
        }
    }

    @Test func aChangeThatWarnsStaysUntilItIsAccepted() throws {
        #expect(try changes(try site.renewed(key: site.leaf.key)) == ["info renewed"])
        let rotated = try site.renewed(key: site.backup)
        #expect(try changes(rotated) == ["warning key-changed"] && changes(rotated) == ["warning key-changed"])
        let finding = try site.scratch.json("check").findings("key-changed")[0]
        #expect([finding["old"].text, finding["new"].text] == site.pins.map(\.base64))
        #expect(try site.scratch.pinwatch("ack 00000000").code == 3)
        #expect(
            try site.scratch.pinwatch(String(finding.command.dropFirst("pinwatch ".count)), "--reason", "=cmd|x, \"y\"")
                .code == 0)
        #expect(try changes(rotated) == [])
        try site.scratch.pinwatch("gate --chain site.pem")
        #expect(
            try site.scratch.json("history api.test").json["entries"].list.texts("kind") == [
                "change", "change", "ack", "gate",
            ])
        #expect(try site.scratch.pinwatch("history --format csv").out.contains(",\"'=cmd|x, \"\"y\"\"\"\r\n"))
        #expect(try site.scratch.json("history --since \((Date() + 2 * .day).day)").json["entries"] == .array([]))
    }

    @Test func aChangeWarnsOnlyAtALevelThatIsPinned() throws {
        let sibling = try site.root.issue(.authority("Test Issuing 2"))
        try configure(apps: "  - { name: shop, pins: [\(inline([site.issuer.pin, sibling.pin], "level: any"))] }")
        let rekeyed = try site.renewed()
        #expect(try changes(rekeyed) == ["info key-changed"])
        #expect(
            try changes([try sibling.issue(.server(["api.test"]), key: rekeyed[0].key), sibling]) == [
                "warning intermediate-changed", "info renewed",
            ])
    }

    @Test func aPlannedMoveRaisesNoAlarm() throws {
        try site.scratch.write("next.key", site.backup.pem)
        try configure("next_key: next.key")
        #expect(try changes(try site.renewed(key: site.backup)) == ["info key-changed"])
    }

    @Test func aPoolDoesNotFlapAndTheFileGrowsOnlyWithChanges() throws {
        let other = try site.renewed(key: site.leaf.key)
        _ = try (changes(other), changes(site.chain))
        let size = try site.scratch.bytes("state.db").count
        for chain in [other, site.chain, other] { #expect(try changes(chain) == []) }
        let before = try site.scratch.bytes("state.db")
        #expect(before.count == size)
        #expect(
            try changes(try site.renewed(key: site.backup), "--at \((Date() + .day).iso)") == ["warning key-changed"])
        #expect(try site.scratch.bytes("state.db") == before)
    }

    @Test(arguments: [
        ("echo not a database, but somebody\\'s notes >state.db", "is damaged"),
        ("truncate -s 5000 state.db", "is damaged"),
        (
            "python3 -c 'import sqlite3; sqlite3.connect(\"state.db\").execute(\"pragma user_version = 99\")'",
            "from a newer pinwatch"
        ),
        (
            "rm state.db; python3 -c 'import sqlite3; sqlite3.connect(\"state.db\").execute(\"create table t (x)\")'",
            "another program's"
        ),
    ])
    func aBadStateFileIsRefusedAndLeftAlone(damage: String, message: String) throws {
        try site.scratch.shell(damage)
        let before = try site.scratch.bytes("state.db")
        let result = try site.scratch.json("check")
        #expect(result.code == 3 && result.err.contains(message) && result.outcomes == ["connects"])
        #expect(try site.scratch.bytes("state.db") == before)
    }

    @Test func aLockoutNamesTheKeyThatEndsItButNeverALeakedOne() throws {
        try site.scratch.write("backup.key", site.backup.pem)
        try site.certbot(versions: [site.chain, try site.renewed()])
        try server.serve(try site.renewed())
        let endpoint = "renewal: le, backup_keys: [backup.key]"
        try configure(endpoint)
        let fix = try site.scratch.json("check").findings("lockout")[0]["fix"].text
        #expect(
            fix.contains("archive/api.test/privkey1.pem") && fix.contains("backup.key")
                && fix.hasSuffix("emergency release."))
        try configure(endpoint + " }]\ncompromised_keys: [\"\(site.leaf.pin)\"]\n#")
        #expect(try !site.scratch.json("check").out.contains("privkey1.pem"))
    }
}

import Foundation
import Lab
import Support
import Testing

@testable import Samples

/// `audit` after real runs, which faketime spreads over hours.
struct AuditTests: UsualWatchedSite {
    let setUp = try! UsualSetUp()
    var scratch: Scratch { site.scratch }

    init() throws {
        try scratch.write("backup.key", site.backup.pem)
        try site.configure(
            """
            state: state.db
            dashboard_url: https://pins.example.test
            alerts: [{ type: webhook, url: "\(receiver.url)/hook" }]
            waivers: [{ code: no-owner, reason: "<script>too small</script>", by: ops }]
            endpoints:
              - { host: api.test, connect: ["\(server.address)"], owner: web team, install_to: tls, backup_keys: [{ file: backup.key, holder: the safe }] }
            """)
    }

    @discardableResult
    func run(_ line: String, minute: Int) throws -> Finished {
        let environment = ["FAKETIME_DONT_FAKE_MONOTONIC": "1", "SUDO_USER": "alice"]
        return try scratch.run(
            ["faketime", "-m", "-f", "+\(minute)m", pinwatchPath] + line.split(separator: " ").map(String.init),
            environment: environment)
    }

    @Test(arguments: ["check", "check --notify"]) func outagesAndUnwatchedTimesAreInMinutes(check: String) throws {
        for minute in [0, 5] { try run(check, minute: minute) }
        try server.serve(try site.renewed())
        for minute in [10, 15, 20] { try run(check, minute: minute) }
        try server.serve(site.chain)
        for minute in [25, 145] { try run(check, minute: minute) }
        func minutes(_ rows: Tree) -> [Int] {
            rows.list.compactMap { if case .number(let value) = $0["minutes"] { Int(value / 5) * 5 } else { nil } }
        }
        let audit = try run("audit --format json", minute: 205).json
        #expect(minutes(audit["outages"]) == [15])
        #expect(audit["outages"][0]["ending"] == "recovered")
        #expect(audit["outages"][0]["uncertain"] == false)
        #expect(minutes(audit["unwatched"]) == [120, 60])
        #expect(audit["unwatched"][1]["end"] == .null)
        #expect(
            try run("audit --format json --since 30d", minute: 205).json["unwatched"][0]["message"]
                == "The record had not begun.")
        #expect(try run("audit --format json --since 1h", minute: 205).json["outages"].list == [])
        #expect(try !scratch.pinwatch("history").out.contains("period"))
        guard check.contains("notify") else { return }
        #expect(receiver.requests("/hook")[0]["json"]["data"]["url"] == "https://pins.example.test/?open=api.test")
    }

    @Test func anOutageDoesNotEndWhileTheHostCannotBeSeen() throws {
        try server.serve(try site.renewed())
        try run("check", minute: 0)
        try run("check --connect 127.0.0.1:\(try freePort()) --notify", minute: 5)
        let outage = try run("audit --format json", minute: 6).json["outages"][0]
        #expect(outage["end"] == .null)
        #expect(outage["uncertain"] == true)
    }

    @Test func anOutageThatAnotherMachineReportsIsInTheCentresAudit() throws {
        let other = try LabServer(try site.renewed())
        let own = try scratch.read("pinwatch.yaml")
        try scratch.write(
            "web.yaml",
            own.replacing("\(server.address)", with: "\(other.address)").replacing("state.db", with: "web.db")
                + "\nmetrics_file: machines/web.prom\n")
        try scratch.write("pinwatch.yaml", own + "\nfleet: { folder: machines }\n")
        for minute in [0, 5, 10] {
            if minute == 10 { try other.serve(site.chain) }
            try run("check --config web.yaml", minute: minute)
            try run("check", minute: minute)
        }
        let outages = try run("audit --format json", minute: 11).json["outages"].list
        #expect(outages.map { $0["ending"] } == ["recovered"])
        #expect(outages.first?["message"].text.hasPrefix("web reports: ") == true)
    }

    @Test func keysAndDecisionsHaveTheirPeople() throws {
        try scratch.write("bad", chain: try site.renewed())
        try run("hook --chain site.pem --key site.key", minute: 0)
        try run("check --notify", minute: 0)
        #expect(try run("drill api.test --key backup.key", minute: 1).code == 0)
        let hold = try run("hook --chain bad.pem --key bad.key --format json", minute: 2).findings("renewal-blocked")[
            0]["id"].text
        try run("ack \(hold) --reason known", minute: 3)
        try run("hook --chain bad.pem --key bad.key --force --reason urgent", minute: 4)
        let audit = try run("audit --output audit.html --format json", minute: 5).json
        #expect(
            audit["keys"].list.map { [$0["role"], $0["holder"], $0["ageDays"], $0["lastDrill"]["passed"]] } == [
                ["serving", "web team", 0, .missing], ["backup", "the safe", 0, true],
            ])
        let decisions = audit["decisions"].list
        #expect(decisions.texts("kind") == ["waiver", "action", "hold", "acknowledgement", "force"])
        #expect(decisions.dropFirst().allSatisfy { $0["by"].text.contains("alice as ") })
        #expect(decisions[0]["by"] == "ops")
        #expect(decisions[2]["reason"].text.contains("locked out"))
        #expect(decisions.texts("reason").suffix(2) == ["known", "urgent"])
        let page = try scratch.read("audit.html")
        #expect(
            page.contains("&lt;script&gt;too small") && !page.contains("<script") && !page.contains("PRIVATE KEY")
                && !page.contains(/(src|href)=/))
    }
}

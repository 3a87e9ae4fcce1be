import Foundation
import Lab
import Support
import System
import Testing

@testable import Samples

/// Servers write metrics files into one folder, and the centre reads them.
struct FleetFolderTests: UsualWatchedSite {
    let setUp = try! UsualSetUp()
    var scratch: Scratch { site.scratch }

    init() throws {
        try configure("fleet: { folder: metrics }")
        try scratch.pinwatch("inspect --save pins.json")
    }

    func start(_ name: String, serving other: LabServer? = nil) throws -> ReportingServer {
        let machine = try ReportingServer(
            name, of: site, address: "\((other ?? server).address)",
            config: "releases_from: ../pins.json\nmetrics_file: ../metrics/\(name).prom")
        try machine.renew(to: site.chain)
        try machine.run("check --notify")
        return machine
    }

    func states() throws -> [String] {
        try scratch.json("fleet").json["machines"].list.map { "\($0["name"].text) \($0["state"].text)" }
    }

    @Test func aHoldShowsEverywhereAtTheCentreUntilItIsMended() throws {
        let (first, _) = (try start("web-1"), try start("web-2"))
        let quiet = try scratch.json("fleet")
        #expect(quiet.code == 0)
        let renewal = quiet.json["machines"][0]["renewals"][0]
        #expect([renewal["client"], renewal["nextKey"], renewal["guard"]] == ["certbot", "same", "guarded"])
        #expect(try scratch.json("forecast").problems == [])
        #expect(
            try scratch.pinwatch("forecast").out.contains(
                "On web-2, certbot renews api.test by about this day. It keeps the key."))

        try first.renew(to: try site.renewed())
        #expect(try states() == ["web-1 held", "web-2 ok"])
        #expect(try scratch.json("check api.test").findings("renewal-blocked").texts("machine") == ["web-1"])
        #expect(
            try scratch.pinwatch("fleet").out.hasPrefix(
                "HELD api.test on web-1: a renewal was stopped. Fix by"))
        #expect(try scratch.json("forecast").json["firstLockout"] != .null)
        try scratch.pinwatch("report --output r.html")
        #expect(try scratch.browse("file://\(scratch["r.html"])").contains(/a renewal was stopped[^<]*\(web-1\)/))
        try scratch.pinwatch("check --notify")
        #expect(receiver.alerts().count == 1)

        // A machine that vanishes keeps its hold.
        try scratch.shell("rm metrics/web-1.prom")
        #expect(
            try scratch.json("fleet").problems.isSuperset(of: ["critical renewal-blocked", "warning machine-silent"]))
        try scratch.pinwatch("check --notify")
        #expect(!receiver.alerts().contains { $0.hasPrefix("resolved") })

        try first.renew(to: site.chain)
        try scratch.pinwatch("check --notify")
        #expect(receiver.alerts().last?.hasPrefix("resolved") == true)
        #expect(try states() == ["web-1 ok", "web-2 ok"])
    }

    @Test func neitherWriterErasesTheOthersFacts() throws {
        try scratch.write(
            "web/pinwatch.yaml",
            "releases_from: ../pins.json\nca_files: [../roots.pem]\nmetrics_file: ../metrics/web.prom\n"
                + "endpoints: [{ host: api.test, connect: [\"\(server.address)\"], install_to: tls }]")
        try scratch.write("bad", chain: try site.renewed())
        func run(_ line: String) throws -> String {
            try scratch.shell(
                "umask 077; \(pinwatchPath) \(line) --config web/pinwatch.yaml >/dev/null || true; promtool check metrics <metrics/web.prom; cat metrics/web.prom"
            )
        }
        _ = try run("hook --chain site.pem --key site.key")
        _ = try run("check")
        for text in [try run("hook --chain bad.pem --key bad.key"), try run("check"), try run("check --notify")] {
            #expect(text.contains("pinwatch_release_connects{"))
            #expect(text.contains(/pinwatch_findings\{code="renewal-blocked".*\} 1/))
        }
        #expect(try scratch.shell("stat -c %a metrics/web.prom") == "644\n")
        try scratch.write("good", chain: try site.renewed(key: site.leaf.key))
        #expect(try !run("hook --chain good.pem --key good.key").contains("renewal-blocked"))
    }

    @Test func anAcknowledgedHoldIsNoRecoveryAtTheCentre() throws {
        let machine = try start("web-1")
        let id = try machine.renew(to: try site.renewed()).findings("renewal-blocked")[0]["id"].text
        try scratch.pinwatch("check --notify")
        #expect(try scratch.pinwatch("ack \(id) --reason later --config web-1/pinwatch.yaml").code == 0)
        try machine.run("check --notify")
        try scratch.pinwatch("check --notify")
        #expect(receiver.requests("/hook").last?["json"]["data"]["ending"] == "waived")
    }

    @Test func nothingButALaterRunEndsAMachinesProblem() throws {
        let own = try LabServer(site.chain)
        let machine = try start("web-1", serving: own)
        try scratch.shell("cp -p metrics/web-1.prom healthy.prom")
        try own.serve(try site.renewed())
        try machine.run("check --notify")
        try scratch.pinwatch("check --notify")
        try machine.run("check --connect \(server.address)")
        #expect(try states() == ["web-1 outage"])
        try scratch.shell("cp healthy.prom metrics/web-1.prom")
        #expect(try states() == ["web-1 outage"])
        try scratch.shell("sed -i 's/\(own.address)/\(server.address)/' web-1/pinwatch.yaml")
        try machine.run("check --notify")
        try scratch.pinwatch("check --notify")
        #expect(receiver.requests("/hook").last?["json"]["data"]["ending"] == "unwatched")
    }

    @Test func savedReleasesCarryWhatAServerNeedsToAgree() throws {
        try scratch.write("plain.plist", AppFiles.plist(""))
        let apps =
            "  - { name: shop, pins: [\(inline(site.pins)), \(inline(site.pins, hosts: "far.test"))] }\n  - { name: plain, pins: plain.plist }"
        try site.configure(
            apps: apps,
            "waivers: [{ code: pins-missing, app: plain, reason: meant }]\ncompromised_keys: [\"\(site.leaf.pin)\"]\nendpoints: [{ host: far.test, watch: false }, { host: api.test, watch: false }]"
        )
        let centre = try RunningDaemon(in: scratch)
        try scratch.write(
            "web.yaml",
            "ca_files: [roots.pem]\nreleases_from: { url: \"\(centre.url)/api/pins\" }\nendpoints: [{ host: api.test, connect: [\"\(server.address)\"] }]"
        )
        let check = try scratch.json("check --config web.yaml")
        #expect(check.outcomes == ["connects", "connects"])
        #expect(check.problems.filter { $0.hasPrefix("critical") } == ["critical compromised-key"])
    }

    @Test func silenceIsAGapUntilTheMachineIsRetired() throws {
        #expect(try scratch.json("fleet").problems == ["warning fleet-unavailable"])
        _ = (try start("web-1"), try start("web-2"))
        #expect(try scratch.json("fleet --at \((Date() + .hour).iso)").findings("machine-silent").count == 2)
        let whole = try scratch.read("metrics/web-2.prom")
        for broken in [
            "", "junk{\n" + whole, String(whole.prefix(whole.count / 2)), String(whole.dropLast(8)),
            String(whole.prefix(5)),
        ] {
            try scratch.write("metrics/web-2.prom", broken)
            #expect(try states() == ["web-1 ok", "web-2 silent"])
        }
        try scratch.write("metrics/node.prom", "node_load1 0.5\n")
        try configure("fleet: { folder: metrics, retired: [web-2] }")
        #expect(try states() == ["web-1 ok"])
        try scratch.shell("mv metrics elsewhere")
        #expect(try scratch.json("fleet").problems == ["warning fleet-unavailable"])
    }

    @Test func regionsThatSeeDifferentKeysAreAFindingUntilBothAreSeenToAgree() throws {
        let other = try LabServer(try site.renewed(key: site.backup))
        let (_, far) = (try start("eu"), try start("us", serving: other))
        #expect(try scratch.json("fleet").problems.contains("warning regions-disagree"))
        try scratch.shell("rm metrics/us.prom")
        #expect(try scratch.json("fleet").problems.contains("warning regions-disagree"))
        try other.serve(site.chain)
        try far.run("check --notify")
        #expect(try scratch.json("fleet").findings("regions-disagree") == [])
    }

    @Test func threeCommandsSpeakPrometheus() throws {
        let machine = try start("web-1")
        try scratch.write("bad", chain: try site.renewed())
        let wanted = [
            "check": "pinwatch_release_connects{", "renewal": "pinwatch_machine_renewal_info{",
            "hook --chain bad.pem --key bad.key": "action=\"held-back\"", "renewal absent": "pinwatch_exit_code 3",
        ]
        for (line, text) in wanted.sorted(by: { $0.key < $1.key }) {
            let out = try scratch.pinwatch("\(line) --config \(machine.name)/pinwatch.yaml --format prometheus").out
            #expect(out.contains(text))
            #expect(try scratch.run(["promtool", "check", "metrics"], input: out).code == 0)
        }
    }

    @Test func aHookThatFindsNoFileStillReportsTheOutage() throws {
        let machine = try ReportingServer(
            "web-1", of: site, address: "\(server.address)",
            config: """
                releases_from: ../pins.json
                metrics_file: ../metrics/web-1.prom
                state: state.db
                alerts: [{ type: command, command: "true" }]
                """)
        try machine.renew(to: site.chain)
        try server.serve(try site.renewed())
        try machine.run("check --notify")
        try scratch.shell("rm metrics/web-1.prom")
        try machine.renew(to: try site.renewed(key: site.leaf.key))
        #expect(try scratch.json("fleet").problems.contains("critical lockout"))
    }
}

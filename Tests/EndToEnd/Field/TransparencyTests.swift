import Foundation
import Lab
import Model
import Support
import Testing

@testable import Samples

struct TransparencyTests: WatchedSite {
    let site = try! Site()
    let server: LabServer
    let receiver: Receiver

    init() throws { (server, receiver) = (try LabServer(site.chain), try Receiver(in: site.scratch)) }

    func log(_ keys: [Pin], after: String?, from id: Int) throws {
        func hex(_ pin: Pin) -> String { Data(base64Encoded: pin.base64)!.hex }
        let rows = keys.enumerated().map {
            JSON([
                "id": "\(id + $0)", "pubkey_sha256": hex($1), "dns_names": ["api.test"],
                "issuer": JSON(["name": "CN=Test Issuing 1", "pubkey_sha256": hex(site.issuer.pin)]),
            ])
        }
        let query = "v1/issuances?domain=api.test&match_wildcards=true&expand=dns_names&expand=issuer"
        try receiver.reply(to: "v1/issuances", with: #"{"body": []}"#)
        try receiver.reply(to: query + (after.map { "&after=\($0)" } ?? ""), with: JSON(["body": rows]).compact)
    }

    @Test func aNewlyLoggedKeyIsReportedOnceAcrossARestart() throws {
        try configure("ct: [{ type: certspotter, url: \"\(receiver.url)\", interval: 1s }]")
        try log([strayPin(1)], after: nil, from: 1)
        try log([strayPin(2)], after: "1", from: 2)
        try site.scratch.write("gated", chain: try site.renewed())
        let gated = Pin(
            pasted: try site.scratch.json("gate --chain gated.pem").json["observations"][0]["chain"][0]["pin"].text)!
        func run(polls: Int, then change: () throws -> Void = {}) throws {
            let daemon = try RunningDaemon(in: site.scratch)
            for step in 0..<2 {
                let goal = receiver.requests("/v1/issuances").count + polls
                try eventually("more polls") { receiver.requests("/v1/issuances").count >= goal }
                if step == 0 { try change() }
            }
            try daemon.waitForProbes(2)
        }
        try run(polls: 4) { try log([site.leaf.pin, gated, strayPin(3), strayPin(3)], after: "2", from: 3) }
        try run(polls: 1)
        #expect(receiver.alerts() == ["firing ct-would-lock-out"])
        #expect(try site.scratch.json("check").findings("ct-would-lock-out").texts("new") == [strayPin(3).base64])
    }

    @Test func underAQuotaEveryHostGetsItsTurn() throws {
        let hosts = (0..<5).map { "h\($0).test" }
        try server.serve(try site.renewed(key: site.leaf.key, names: hosts))
        try configure(
            apps: "  - { name: shop, pins: [\(inline(site.pins, hosts: hosts.joined(separator: ", ")))] }",
            "ct: [{ type: certspotter, url: \"\(receiver.url)\" }]")
        for poll in 1...3 {
            try receiver.reply(
                to: "v1/issuances",
                with: #"{"body": [], "headers": {"Retry-After": "60"}, "most_requests": \#(2 * poll)}"#)
            try site.scratch.run(["faketime", "-f", "+\(poll)h", pinwatchPath, "ct", "--connect", "\(server.address)"])
        }
        let asked = receiver.requests("/v1/issuances").filter { $0["status"] == 200 }.texts("path")
        #expect(hosts.filter { host in asked.contains { $0.contains(host) } } == hosts)
    }

    @Test func aCutSearchOfCrtShIsAGapAndLosesNothing() throws {
        try server.serve(try site.renewed(key: site.leaf.key, names: ["a.shop.test"]))
        try configure(
            apps: "  - { name: shop, pins: [\(inline(site.pins, hosts: "a.shop.test"))] }",
            "ct: [{ type: crtsh, url: \"\(receiver.url)\" }]")
        func poll(own: Int, parent: String) throws -> Set<String> {
            let rest = "&output=json&exclude=expired&deduplicate=Y"
            try receiver.reply(
                to: "?q=a.shop.test" + rest, with: #"{"body": [{"id": \#(own), "name_value": "a.shop.test"}]}"#)
            try receiver.reply(to: "?q=shop.test" + rest, with: #"{"body": [\#(parent)]}"#)
            return try site.scratch.json("ct --connect \(server.address)").problems
        }
        try receiver.reply(to: "?d=80", with: JSON(["body": site.leaf.pem]).compact)
        try receiver.reply(to: "?d=70", with: JSON(["body": try site.renewed(names: ["*.shop.test"])[0].pem]).compact)
        #expect(try poll(own: 10, parent: "") == [])
        #expect(
            try poll(own: 80, parent: #"{"id": 20, "name_value": "b.shop.test", "result_count": 10000}"#) == [
                "warning ct-unavailable"
            ])
        #expect(try poll(own: 80, parent: #"{"id": 70, "name_value": "*.shop.test"}"#) == ["warning ct-would-lock-out"])
    }

    @Test func pollingForNoHostIsNotFine() throws {
        try configure(
            apps: "  - { name: shop, pins: [\(inline(site.pins, hosts: "\"*.other.test\""))] }",
            "ct: [{ type: crtsh, url: \"\(receiver.url)\" }]")
        #expect(try site.scratch.pinwatch("ct").err.contains("nothing to look up"))
    }

    @Test func anOutageIsNeverNothingNewAndCrtShIsReadToo() throws {
        try configure(
            apps: "  - { name: shop, pins: [\(inline([site.issuer.pin, strayPin()], "level: ca"))] }",
            "ct: [{ type: crtsh, url: \"\(receiver.url)\" }]")
        let query = "?q=api.test&output=json&exclude=expired&deduplicate=Y"
        func poll(_ reply: String) throws -> Set<String> {
            try receiver.reply(to: query, with: reply)
            return try site.scratch.json("ct").problems
        }
        try receiver.reply(to: "?d=9000000000", with: JSON(["body": try site.renewed()[0].pem]).compact)
        let rows =
            #"{"body": [{"id": 9000000000, "name_value": "api.test", "common_name": null}, {"id": 9000000001, "name_value": "myapi.test"}]}"#
        #expect(
            try poll(#"{"body": [{"id": 5, "name_value": "api.test"}]}"#) == []
                && poll(#"{"body": "<html>"}"#) == ["warning ct-unavailable"])
        #expect(try poll(rows) == ["warning ct-unknown-key"] && poll(rows) == [])
        #expect(try poll(#"{"status": 429, "headers": {"Retry-After": "600"}}"#) == ["warning ct-unavailable"])
        let asked = receiver.requests("/").count
        #expect(try poll(rows) == ["warning ct-unavailable"] && receiver.requests("/").count == asked)
    }

    @Test func aNewSourcesBaselineHidesNoKeyFromAnother() throws {
        let crtsh = "{ type: crtsh, url: \"\(receiver.url)\" }"
        let query = "?q=api.test&output=json&exclude=expired&deduplicate=Y"
        try configure("ct: [\(crtsh)]")
        try receiver.reply(to: query, with: #"{"body": [{"id": 5, "name_value": "api.test"}]}"#)
        #expect(try site.scratch.json("ct").problems == [])
        let logged = try site.renewed()[0]
        try log([logged.pin], after: nil, from: 1)
        try receiver.reply(to: query, with: #"{"body": [{"id": 6, "name_value": "api.test"}]}"#)
        try receiver.reply(to: "?d=6", with: JSON(["body": logged.pem]).compact)
        try configure("ct: [{ type: certspotter, url: \"\(receiver.url)\" }, \(crtsh)]")
        #expect(try site.scratch.json("ct").problems == ["warning ct-would-lock-out"])
    }
}

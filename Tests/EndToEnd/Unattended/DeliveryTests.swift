import Lab
import Support
import System
import Testing

@testable import Samples

/// Services that limit, refuse or come back.
struct DeliveryTests {
    let site = try! Site()
    let server: LabServer
    let receiver: Receiver
    let smtpPort = try! freePort()

    init() throws {
        server = try LabServer(try site.renewed(names: ["*.api.test"]))
        try site.scratch.write("smtp", chain: try site.renewed(names: ["127.0.0.1"]))
        receiver = try Receiver(in: site.scratch, smtpPort: smtpPort)
    }

    /// Five releases are locked out of each host.
    func configure(hosts: Int, more: [String] = [], _ channel: String) throws {
        let releases = (0..<5).map { "{ version: \"4.\($0)\", pins: [\(inline(site.pins, hosts: "\"*.api.test\""))] }" }
        let endpoints = (0..<hosts).map { "{ host: h\($0).api.test, connect: \"\(server.address)\" }" } + more
        try site.configure(
            apps: "  - { name: shop, releases: [\(releases.joined(separator: ", "))] }",
            "state: state.db\nendpoints: [\(endpoints.joined(separator: ", "))]\nalerts: [{ \(channel.replacing("URL", with: receiver.url)) }]"
        )
    }

    @discardableResult func timer() throws -> Finished { try site.scratch.pinwatch("check --notify") }

    var taken: [Tree] { receiver.requests("/in").filter { $0["status"] == 200 } }
    var toldIDs: [String] { taken.flatMap { $0["json"]["data"]["findings"].list.texts("id") } }

    @Test(arguments: [1 << 20, 6000])
    func aLargeOutageComesInPartsThatTheReceiverTakes(limit: Int) throws {
        try configure(hosts: 40, "type: webhook, url: \"URL/in\"")
        try receiver.reply(to: "in", with: "{\"most_bytes\": \(limit)}")
        try timer()
        #expect(receiver.requests("/in").allSatisfy { $0["text"].text.utf8.count < 20_000 })
        #expect(Set(toldIDs).count == 200)
        #expect(Set(taken.map { $0["json"]["data"]["summary"].text }).count == 1)
        #expect(Set(taken.map { $0["headers"]["webhook-id"].text }).count == taken.count)
    }

    @Test func partsGoOnWhereARateLimitStoppedThem() throws {
        try configure(hosts: 40, "type: webhook, url: \"URL/in\"")
        for allowance in [2, 4, 100] {
            try receiver.reply(to: "in", with: "{\"most_requests\": \(allowance)}")
            try timer()
        }
        #expect(toldIDs.count == 200)
        #expect(taken.map { $0["json"]["data"]["part"] } == (1...taken.count).map { .number(Double($0)) })
    }

    @Test func pastMaxPartsTheRestIsCounted() throws {
        try configure(hosts: 40, "type: webhook, url: \"URL/in\", max_parts: 2")
        try timer()
        try timer()
        #expect(
            taken.map { $0["json"]["data"]["omitted"] }
                == Array(repeating: .number(Double(200 - toldIDs.count)), count: 2))
    }

    @Test func underARateLimitAnOutageGoesBeforeTheBacklog() throws {
        let dead = try (0..<4).map { "{ host: down\($0).test, connect: \"127.0.0.1:\(try freePort())\" }" }
        let waiting = dead + ["{ host: h0.api.test, watch: false }"]
        let channel = "type: pagerduty, routing_key: k, url: \"URL/in\""
        try receiver.reply(to: "in", with: #"{"most_requests": 0}"#)
        try configure(hosts: 0, more: waiting, channel)
        try timer()
        try configure(hosts: 1, more: dead, channel)
        for allowance in [1, 100, 100] {
            try receiver.reply(to: "in", with: "{\"most_requests\": \(allowance)}")
            try timer()
        }
        #expect(taken.first?["json"]["payload"]["class"] == "lockout")
        #expect(taken.count > 1)
        #expect(Set(taken.map { $0["json"]["dedup_key"].text }).count == taken.count)
    }

    @Test func oneRefusedRecipientIsRetriedOrReported() throws {
        try configure(
            hosts: 1,
            "type: email, url: \"smtp://127.0.0.1:\(smtpPort)\", from: a@x.test, to: [b@x.test, c@x.test], ca_file: roots.pem"
        )
        try receiver.reply(to: "b@x.test", with: "451 Later")
        #expect(try timer().err.contains("b@x.test"))
        try site.scratch.shell("rm replies/b@x.test")
        try timer()
        #expect(receiver.requests("mail").map { $0["headers"]["to"] } == ["c@x.test", "b@x.test"])
        try receiver.reply(to: "b@x.test", with: "550 No such user")
        #expect(try site.scratch.json("alerts test").json["channels"][0]["error"].text.hasPrefix("b@x.test: "))
    }

    @Test func aPageThatWasRefusedIsToldToTheOtherChannels() throws {
        try configure(
            hosts: 1, "type: pagerduty, routing_key: k, url: \"URL/pager\" }, { type: webhook, url: \"URL/in\"")
        try receiver.reply(to: "pager", with: #"{"status": 400}"#)
        try timer()
        #expect(try timer().out.contains("refused the alert of a problem that is still open"))
        #expect(receiver.alerts("/in") == ["firing lockout", "firing alert-not-sent"])
        #expect(receiver.requests("/pager").count == 1)
    }

    @Test func aChannelThatLeavesWithUnsentAlertsIsReportedOnce() throws {
        try configure(hosts: 1, "type: slack, url: \"URL/down\"")
        try receiver.reply(to: "down", with: #"{"status": 503}"#)
        try timer()
        try configure(hosts: 1, "type: webhook, url: \"URL/in\", match: { state: outage }")
        #expect(try timer().err.contains("the channel slack has left the config with alerts unsent"))
        #expect(try timer().err == "")
        #expect(taken.map { $0["json"]["data"]["state"] } == ["outage"])
    }

    @Test func aFailedCommandIsNoDeliveryUnderAParentThatIgnoresItsChildren() throws {
        let own = try Site()
        try own.configure("alerts: [{ type: command, command: \"exit 7\" }]")
        let result = try own.scratch.run(["env", "--ignore-signal=CHLD", pinwatchPath, "alerts", "test"])
        #expect((result.out + result.err).contains("exited 7"))
    }
}

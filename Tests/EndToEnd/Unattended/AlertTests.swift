import Foundation
import Lab
import Model
import Support
import System
import Testing

@testable import Samples

/// Alerts from a timer and from the hook, without a daemon.
struct AlertTests {
    let site = try! Site()
    let server: LabServer
    let receiver: Receiver
    let smtpPort = try! freePort()

    init() throws {
        server = try LabServer(try site.renewed())
        try site.scratch.write("smtp", chain: try site.renewed(names: ["127.0.0.1"]))
        receiver = try Receiver(in: site.scratch, smtpPort: smtpPort)
    }

    func configure(apps: String? = nil, _ channels: String...) throws {
        let endpoints = "endpoints: [{ host: api.test, connect: [\"\(server.address)\"], owner: platform }]"
        try site.configure(
            apps: apps,
            "state: state.db\n\(endpoints)\nalerts:\n"
                + channels.map { "  - { \($0.replacing("URL", with: receiver.url)) }\n" }.joined())
    }

    @discardableResult func timer() throws -> Finished { try site.scratch.pinwatch("check --notify") }

    @Test func aTimerTellsOfTheStartRemindsAndTellsOfTheEnd() throws {
        try configure(
            "type: webhook, url: \"URL/hook\", match: { code: lockout }",
            "type: webhook, url: \"URL/often\", remind: 1s")
        try timer()
        sleep(1)
        try timer()
        try server.serve(site.chain)
        try timer()
        try timer()
        #expect(receiver.alerts() == ["firing lockout", "resolved lockout"])
        #expect(receiver.requests("/often").prefix(2).map { $0["json"]["data"]["reminder"] } == [false, true])
    }

    @Test func aCheckByHandLeavesTheAlertsAlone() throws {
        try configure("type: webhook, url: \"URL/hook\"")
        let wrong = try site.renewed()
        let other = try LabServer(try site.renewed())
        try server.serve(site.chain)
        try timer()
        try site.scratch.pinwatch("check api.test --connect \(other.address)")
        try timer()
        try server.serve(wrong)
        try timer()
        try server.serve(site.chain)
        try site.scratch.pinwatch("check")
        try server.serve(wrong)
        try timer()
        #expect(receiver.alerts() == ["firing lockout key-changed"])
    }

    @Test func channelsRouteByOwnerAppAndSeverity() throws {
        let filters = [
            "match: { owner: platform, app: shop }", "match: { owner: web }", "match: { app: [till] }",
            "match: { code: expiring }",
        ]
        try configure(
            filters.enumerated().map { "type: webhook, url: \"URL/\($0)\", \($1)" }.joined(separator: " }\n  - { "))
        try timer()
        #expect(filters.indices.map { receiver.requests("/\($0)").count } == [1, 0, 0, 0])
    }

    @Test func aSilenceHoldsAnAlertUntilItEnds() throws {
        try configure("type: webhook, url: \"URL/hook\"")
        try site.scratch.pinwatch("silence api.test --until 1h --reason work")
        #expect(try timer().code == 2 && receiver.alerts() == [])
        try site.scratch.pinwatch("silence api.test --until 0 --reason done")
        try timer()
        #expect(receiver.alerts() == ["firing lockout"])
    }

    @Test func aFailedDeliveryKeepsItsIDAndShowsNoSecret() throws {
        try site.scratch.write("url", receiver.url + "/T0KEN\n")
        try configure("type: webhook, url_file: url", "type: slack, url: \"URL/gone\"")
        try receiver.reply(to: "T0KEN", with: #"{"status": 503}"#)
        try receiver.reply(to: "gone", with: #"{"status": 410}"#)
        let failed = try timer()
        #expect(
            try failed.err.contains("webhook took no alert: the service answered 503")
                && !(failed.err + failed.out + site.scratch.read("state.db")).contains("T0KEN"))
        try receiver.reply(to: "T0KEN", with: "{}")
        try timer()
        let ids = receiver.requests("/T0KEN").map { $0["headers"]["webhook-id"] }
        #expect(ids.count == 3 && ids[0] == ids[1] && receiver.requests("/gone").count == 1)
    }

    @Test func oneDroppedConnectionWakesNobody() throws {
        let (count, port) = (Locked(0), server.address.port)
        try server.serve(site.chain)
        let flaky = try Listener { client in
            guard
                count.withLock({
                    $0 += 1
                    return $0
                }) > 1
            else { return }
            let upstream = connectedSocket(port)
            defer { close(upstream) }
            var (ends, buffer) = (
                [client, upstream].map { pollfd(fd: $0, events: Int16(POLLIN), revents: 0) },
                [UInt8](repeating: 0, count: 9999)
            )
            while poll(&ends, 2, 5000) > 0, case let from = ends[0].revents != 0 ? 0 : 1,
                case let size = read(ends[from].fd, &buffer, 9999), size > 0
            {
                writeAll(Array(buffer[..<size]), to: ends[1 - from].fd)
            }
        }
        try configure("type: webhook, url: \"URL/hook\"")
        #expect(
            try site.scratch.pinwatch("check --notify --connect \(flaky.address)").code == 0 && receiver.alerts() == [])
    }

    @Test func eachServiceGetsItsOwnFormAndHostileTextStaysText() throws {
        let hostile = "<!channel> $(touch pwned)\\r\\nBcc: x@y é"
        try site.scratch.write("credentials/key", String(repeating: "k", count: 32))
        try configure(
            apps:
                "  - { name: \"\(hostile)\", pins: [\(inline(site.pins))] }\n  - { name: till, pins: [\(inline(site.pins))] }",
            "type: slack, url: \"URL/slack\"", "type: pagerduty, url: \"URL/pd\", routing_key_credential: key",
            "type: ntfy, url: \"URL/pins\", token_env: NTFY",
            "type: email, url: \"smtp://127.0.0.1:\(smtpPort)\", from: a@example.com, to: [b@example.com], ca_file: roots.pem",
            "type: command, command: 'echo \"$PINWATCH_SUMMARY\" >>told'")
        let environment = ["CREDENTIALS_DIRECTORY": "credentials", "NTFY": "tk_1"]
        #expect(try site.scratch.pinwatch("check --notify", environment: environment).err == "")
        try server.serve(site.chain)
        try site.scratch.pinwatch("check --notify", environment: environment)
        #expect(receiver.requests("/slack")[0]["json"]["text"].text.contains("&lt;!channel&gt;"))
        let paged = receiver.requests("/pd").map { $0["json"] }.filter { $0["payload"]["class"] != "key-changed" }
        #expect(
            paged.texts("event_action") == ["trigger", "resolve"] && paged[0]["dedup_key"] == paged[1]["dedup_key"]
                && paged[0]["routing_key"].text.count == 32)
        let pushed = try #require(receiver.requests("/").first)
        #expect(
            pushed["json"]["topic"] == "pins" && pushed["json"]["priority"] == 5
                && pushed["headers"]["authorization"] == "Bearer tk_1")
        let mail = try #require(receiver.requests("mail").first)
        #expect(
            mail["tls"] == true && mail["headers"]["bcc"] == .missing
                && mail["headers"]["subject"].text.contains("x@y é") && mail["text"].text.contains("locked out"))
        #expect(try site.scratch.read("told").contains("$(touch pwned)") && !Files.exists(site.scratch["pwned"]))
    }

    @Test func theHookTellsOfAHoldAndOfItsEnd() throws {
        try configure("type: webhook, url: \"URL/hook\", min_severity: critical")
        try site.scratch.write("new", chain: try site.renewed())
        for name in ["site", "new", "site"] {
            try site.scratch.pinwatch("hook --chain \(name).pem --key \(name).key --install-to tls")
        }
        #expect(receiver.alerts() == ["firing lockout renewal-blocked", "resolved lockout renewal-blocked"])
    }

    @Test func everyChannelCanBeTried() throws {
        try configure(
            "type: webhook, url: \"URL/hook\", min_severity: critical", "type: command, command: [\"false\"]",
            "type: heartbeat, url: \"URL/beat\"")
        let result = try site.scratch.json("alerts test")
        #expect(result.code == 2 && result.json["channels"].list.map { $0["ok"] } == [true, false, true])
        #expect(receiver.alerts() == ["firing test-alert", "resolved test-alert"])
    }

    @Test func aWebhookIsSignedAsTheSpecificationSays() throws {
        let secret = "whsec_" + Data(0..<32).base64EncodedString()
        try configure("type: webhook, url: \"URL/hook\", secret: \(secret)")
        try timer()
        let request = try #require(receiver.requests("/hook").first)
        try site.scratch.write(
            "signed",
            "\(request["headers"]["webhook-id"].text).\(request["headers"]["webhook-timestamp"].text).\(request["text"].text)"
        )
        let expected = try site.scratch.shell(
            "openssl dgst -sha256 -mac HMAC -macopt hexkey:\(Data(0..<32).hex) -binary signed | base64")
        #expect(request["headers"]["webhook-signature"].text + "\n" == "v1," + expected)
    }
}

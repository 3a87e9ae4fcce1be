import Model
import Support
import System
import Testing

@testable import Samples

/// What earlier releases wrote opens whole. The files in `Stored` are never changed: a new format adds its own.
struct StoredFormatTests {
    let scratch = try! Scratch()
    let stored = repository.joining("Tests/EndToEnd/Stored")

    @Test func aStateFileKeepsItsHistoryAndItsUnsentAlert() throws {
        let load = "import sqlite3, sys; sqlite3.connect('state.db').executescript(sys.stdin.read())"
        try scratch.shell("python3 -c \"\(load)\" <\(stored)/state-1.sql")
        #expect(
            try scratch.json("history --state state.db").json
                == Tree(parsing: try Files.read(stored.joining("history-1.json")).text()))
        try scratch.write(
            "pinwatch.yaml",
            """
            state: state.db
            apps: [{ name: shop, pins: \(stored)/pins-1.json }]
            endpoints: [{ host: api.test, connect: "127.0.0.1:\(try freePort())" }]
            alerts: [{ type: command, command: "echo $PINWATCH_SUMMARY >>told", min_severity: critical, remind: never }]
            """)
        #expect(try scratch.json("check --notify").findings("key-changed").count == 1)
        try scratch.pinwatch("check --notify")
        #expect(
            try scratch.read("told").lines.count { $0.hasPrefix("OUTAGE api.test: shop 4.2 (80% of users) locked out") }
                == 1)
    }

    @Test func aProblemThatWasPagedBeforeTheUpgradeIsNotPagedAgainAndEndsUnderItsOldKey() throws {
        let load = "import sqlite3, sys; sqlite3.connect('state.db').executescript(sys.stdin.read())"
        let sent = "DELETE FROM outbox; UPDATE told SET channel = 'pagerduty';"
        try scratch.shell("(cat \(stored)/state-1.sql; echo \"\(sent)\") | python3 -c \"\(load)\"")
        let receiver = try Receiver(in: scratch)
        for watch in [true, false] {
            try scratch.write(
                "pinwatch.yaml",
                """
                state: state.db
                apps: [{ name: shop, pins: \(stored)/pins-1.json }]
                endpoints: [{ host: api.test, connect: "127.0.0.1:\(try freePort())", watch: \(watch) }]
                alerts: [{ type: pagerduty, routing_key: k, url: "\(receiver.url)/in", match: { code: lockout }, remind: never }]
                """)
            try scratch.pinwatch("check --notify")
        }
        let events = receiver.requests("/in").map { $0["json"] }
        #expect(
            events.map { $0["event_action"].text + " " + $0["dedup_key"].text } == ["resolve pinwatch-37a88a316261"])
    }

    @Test func problemsOfFormatTwoKeepTheirIDsAndIncidents() throws {
        let load = "import sqlite3, sys; sqlite3.connect('state.db').executescript(sys.stdin.read())"
        try scratch.shell("python3 -c \"\(load)\" <\(stored)/state-2.sql")
        let receiver = try Receiver(in: scratch)
        func timer(pins: [Pin]) throws -> Finished {
            try scratch.write(
                "pinwatch.yaml",
                """
                state: state.db
                apps: [{ name: shop, releases: [{ version: 1, pins: [\(inline(pins))] }, { version: 2, pins: [\(inline(pins))] }] }]
                endpoints: [{ host: api.test, connect: "127.0.0.1:\(try freePort())" }]
                alerts: [{ type: pagerduty, routing_key: k, url: "\(receiver.url)/in", match: { code: no-backup-pin }, remind: never }]
                """)
            return try scratch.json("check --notify")
        }
        let dump = try Files.read(stored.joining("state-2.sql")).text()
        let flaws = try timer(pins: [strayPin(1)]).findings("no-backup-pin").filter { $0["severity"] != "info" }.texts(
            "id")
        #expect(flaws.count == 1)
        #expect(flaws.allSatisfy(dump.contains))
        #expect(receiver.requests("/in").map { $0["json"]["event_action"] }.allSatisfy { $0 != "trigger" })
        _ = try timer(pins: [strayPin(1), strayPin(2)])
        let ends = receiver.requests("/in").map { $0["json"] }
        #expect(ends.texts("event_action") == ["resolve"])
        #expect(ends.texts("dedup_key").allSatisfy { dump.contains($0.dropFirst("pinwatch-".count)) })
    }

    @Test func savedPinsKeepTheirPinsExpiryAndAnchors() throws {
        let result = try scratch.json("inspect \(stored)/pins-1.json")
        #expect(result.policies == ["api.test \(try scratch.pinwatch("pin \(stored)/pinned.pem").out.trimmed)"])
        #expect(
            result.json["policies"][0]["expires"] == "2040-01-01"
                && result.json["policies"][0]["includeSubdomains"] == true)
        #expect(result.json["domains"][0]["anchors"]["certificates"].list.texts("subject") == ["CN=Stored Root"])
    }
}

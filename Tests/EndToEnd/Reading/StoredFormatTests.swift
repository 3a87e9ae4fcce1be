import Support
import System
import Testing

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
        #expect(try scratch.read("told").lines[0] == "CRITICAL: shop 4.2 (80% of users) is locked out of api.test.")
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

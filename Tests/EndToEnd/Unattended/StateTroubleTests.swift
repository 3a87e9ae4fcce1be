import Lab
import Support
import System
import Testing

@testable import Samples

/// A state file that is locked, deleted or read-only loses no alert and repeats none, is told of, and is made whole.
struct StateTroubleTests: UsualWatchedSite {
    let setUp = try! UsualSetUp()

    init() throws {
        try configure()
    }

    func told(_ code: String) -> [String] {
        receiver.alerts().filter { $0.contains(code) }.map { String($0.prefix { $0 != " " }) }
    }

    func timer() throws {
        _ = try site.scratch.withoutPrivilege(
            "check --notify --state state/db")
    }

    func lock(_ file: String, as mode: String) throws -> Running {
        let script =
            "import sqlite3, time; c = sqlite3.connect('\(file)', timeout=60); c.execute('BEGIN \(mode)'); print('held', flush=True); time.sleep(600)"
        let holder = try site.scratch.start(["python3", "-c", script])
        try eventually("the lock is held") { holder.out != "" }
        return holder
    }

    @Test func aTimerGoesOnWhileTheFileIsReadOnly() throws {
        try timer()
        try site.scratch.shell("chmod 400 state/db")
        for chain in [try site.renewed(), site.chain, try site.renewed()] {
            try server.serve(chain)
            try timer()
            try timer()
        }
        #expect(told("state-unusable") == ["firing"])
        try site.scratch.shell("chmod 600 state/db")
        try timer()
        #expect(told("lockout") == ["firing", "resolved", "firing"])
        #expect(told("state-unusable") == ["firing", "resolved"])
        let history = try site.scratch.json("history --state state/db").json["entries"].list
        #expect(history.count { $0["code"] == "key-changed" } == 1)
    }

    @Test func aTimerRemembersItsOutageWhenTheFileIsDeleted() throws {
        try server.serve(try site.renewed())
        try timer()
        try site.scratch.shell("rm state/db")
        try timer()
        try server.serve(site.chain)
        try timer()
        #expect(told("lockout") == ["firing", "resolved"])
        #expect(told("state-unusable") == ["firing", "resolved"])
    }

    @Test(arguments: ["IMMEDIATE", "EXCLUSIVE"])
    func aDaemonAlertsAndAnswersWhileTheFileIsLocked(mode: String) throws {
        let daemon = try RunningDaemon(in: site.scratch)
        try daemon.waitFor(status: "ok")
        let holder = try lock("state.db", as: mode)
        try server.serve(try site.renewed())
        try eventually("both are told") { told("lockout") == ["firing"] && told("state-unusable") == ["firing"] }
        #expect(try ["/", "/metrics", "/healthz"].map { try daemon.get($0).status } == [200, 200, 200])
        holder.send(9)
        try eventually("the file is back") { told("state-unusable") == ["firing", "resolved"] }
        daemon.process.send(9)
        try site.scratch.shell("rm state.db.spare")
        try server.serve(site.chain)
        try site.scratch.pinwatch("check --notify")
        #expect(told("lockout").last == "resolved")
    }

    @Test func aDaemonKeepsItsOutageWhenBothFilesAreDeleted() throws {
        try server.serve(try site.renewed())
        let daemon = try RunningDaemon(in: site.scratch)
        try eventually("the outage is told") { told("lockout") == ["firing"] }
        try site.scratch.shell("rm state.db*")
        try eventually("the loss is told") { told("state-unusable") == ["firing", "resolved"] }
        try server.serve(site.chain)
        try daemon.waitFor(status: "ok")
        try eventually("the end is told") { told("lockout") == ["firing", "resolved"] }
    }

    @Test func aTimerThatCanWriteNowhereStillAlerts() throws {
        try timer()
        try site.scratch.shell("chmod 400 state/*; chmod 500 state")
        try server.serve(try site.renewed())
        try timer()
        try site.scratch.shell("chmod 700 state")
        #expect(told("lockout") == ["firing"])
        #expect(told("state-unusable") == ["firing"])
    }

    @Test func aSilenceHoldsWhileTheFileIsReadOnly() throws {
        _ = try site.scratch.withoutPrivilege("silence api.test --until 1h --reason moving --state state/db")
        try site.scratch.shell("chmod 400 state/db")
        try server.serve(try site.renewed())
        try timer()
        #expect(told("state-unusable") == ["firing"])
        #expect(told("lockout") == [])
    }
}

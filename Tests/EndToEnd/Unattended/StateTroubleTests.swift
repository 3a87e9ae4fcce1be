import Lab
import Support
import System
import Testing

/// A state file that is locked, deleted or read-only loses no alert and repeats none, is told of, and is made whole.
struct StateTroubleTests: WatchedSite {
    let site = try! Site()
    let server: LabServer
    let receiver: Receiver

    init() throws {
        server = try LabServer(site.chain)
        receiver = try Receiver(in: site.scratch)
        try configure()
    }

    func told(_ code: String) -> [String] {
        receiver.alerts().filter { $0.contains(code) }.map { String($0.prefix { $0 != " " }) }
    }

    func timer() throws {
        _ = try site.scratch.withoutPrivilege(
            "check --notify --state state/db", environment: ["TMPDIR": site.scratch.path])
    }

    func lock(_ file: String, as mode: String) throws -> Running {
        let script =
            "import sqlite3, time; c = sqlite3.connect('\(file)', timeout=60); c.execute('BEGIN \(mode)'); print('held', flush=True); time.sleep(600)"
        let holder = try site.scratch.start(["python3", "-c", script])
        try eventually("the lock is held") { holder.out != "" }
        return holder
    }

    @Test(arguments: [
        ("chmod 400 state/db", "chmod 600 state/db"),
        ("chmod 400 state/*; chmod 500 state", "chmod 700 state; chmod 600 state/*"),
    ])
    func aTimerGoesOnWhileTheFileIsReadOnly(fault: String, mend: String) throws {
        try timer()
        try site.scratch.shell(fault)
        for chain in [try site.renewed(), site.chain, try site.renewed()] {
            try server.serve(chain)
            try timer()
            try timer()
        }
        #expect(told("state-unusable") == ["firing"])
        try site.scratch.shell(mend)
        try timer()
        #expect(told("lockout") == ["firing", "resolved", "firing"])
        #expect(told("state-unusable") == ["firing", "resolved"])
        let history = try site.scratch.json("history --state state/db").json["entries"].list
        #expect(history.count { $0["code"] == "key-changed" } == 2)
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

    @Test func aDaemonRefillsAFileThatWasDeleted() throws {
        try site.scratch.pinwatch("silence other.test --until 1h --reason moving")
        let daemon = try RunningDaemon(in: site.scratch)
        try daemon.waitFor(status: "ok")
        try site.scratch.shell("rm state.db*")
        try eventually("the loss is told") { told("state-unusable") == ["firing", "resolved"] }
        #expect(try site.scratch.pinwatch("history").out.contains("moving"))
    }
}

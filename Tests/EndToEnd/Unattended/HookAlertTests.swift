import Documents
import Lab
import Support
import System
import Testing

@testable import Samples

/// What the hook found lives on in `check`, until it is mended or accepted.
struct HookAlertTests: UsualWatchedSite {
    let setUp = try! UsualSetUp()

    init() throws {
        try configure()
        try site.scratch.write("new", chain: try site.renewed())
        try site.scratch.shell("mkdir tls; cp site.pem tls/fullchain.pem; cp site.key tls/privkey.pem")
    }

    func hook(_ name: String) throws {
        try site.scratch.pinwatch("hook --chain \(name).pem --key \(name).key --install-to tls")
    }

    var endings: [String] {
        receiver.requests("/hook").map { $0["json"]["data"] }.map {
            $0["ending"].text.isEmpty ? $0["state"].text : $0["ending"].text
        }
    }

    @Test func aHoldShowsInCheckUntilItIsAcknowledged() throws {
        try hook("new")
        let held = try site.scratch.json("check --notify")
        #expect(held.problems == ["critical renewal-blocked"])
        #expect(
            try site.scratch.pinwatch("ack \(held.findings("renewal-blocked")[0]["id"].text) --reason known").code == 0)
        #expect(try site.scratch.json("check --notify").code == 0)
        #expect(endings == ["held", "waived"])
        #expect(try site.scratch.pinwatch("history").out.contains("known"))
    }

    @Test func aHoldEndsWhenAGoodRenewalIsServed() throws {
        try hook("new")
        try server.serve(try site.renewed(key: site.leaf.key))
        #expect(try site.scratch.json("check --notify").code == 0)
        #expect(endings == ["held", "recovered"])
    }

    @Test func aLiveLockoutCannotBeAcknowledgedAway() throws {
        try server.serve(try site.renewed())
        let id = try site.scratch.json("check --notify").findings("lockout")[0]["id"].text
        #expect(try site.scratch.pinwatch("ack \(id)").code == 3)
    }

    @Test func certbotsScriptReadsTheEnvironmentFileAsSystemdDoes() throws {
        try site.configure(
            "endpoints: [{ host: api.test, install_to: tls }]\nalerts: [{ type: webhook, url_env: HOOK }]")
        try site.scratch.write("environment", "PASSWORD=x(y $(touch ran)\r\nHOOK=\(receiver.url)/hook?a=1&b=2\r\n")
        try site.scratch.write("live/fullchain.pem", try site.scratch.read("new.pem"))
        try site.scratch.write("live/privkey.pem", try site.scratch.read("new.key"))
        try site.scratch.shell("sed 's#/etc/pinwatch/##' \(repository)/systemd/certbot-deploy-hook >deploy")
        try site.scratch.run(
            ["sh", "deploy"],
            environment: ["PATH": pinwatchPath.folder + ":/usr/bin", "RENEWED_LINEAGE": site.scratch["live"]])
        #expect(receiver.requests("/hook").texts("path") == ["/hook?a=1&b=2"])
        #expect(!Files.exists(site.scratch["ran"]))
    }

    @Test(arguments: [
        ("A = x y  \n# B=1\n; C=2\nnothing\n", "x y"), ("A='a\n\"b\" \\n'", "a\n\"b\" \\n"),
        (#"A="a\"\$b\n" 'c'"#, #"a"$b\nc"#),
        ("A=a\\\n b\\ \n", "a b "), (#"A=it's "x" #y"#, #"it's "x" #y"#), ("export B=1\nA=1\nA=\n", ""),
        ("\u{FEFF}A=1\r\n", "1"),
    ])
    func anEnvironmentFileIsNoShellScript(text: String, value: String) throws {
        #expect(try EnvironmentFile(InputFile(name: "environment", bytes: Array(text.utf8))).variables == ["A": value])
    }

    /// The hook's clock runs fast, so that its own record shows how long it would have taken.
    @Test func aHungThenLeavesTimeForTheAlert() throws {
        try site.scratch.write("good", chain: try site.renewed(key: site.leaf.key))
        let command = [
            "faketime", "-f", "+0 x30", pinwatchPath, "hook", "--chain", "good.pem", "--key", "good.key",
            "--install-to", "tls",
        ]
        let result = try site.scratch.run(command + ["--then", "echo >>reloads; sleep 9999", "--format", "json"])
        let seconds = result.findings("not-deployed")[0]["message"].text.matches(of: /killed after (\d+) s/).compactMap
        { Int($0.1) }
        #expect(seconds.count == 2)
        #expect(seconds.reduce(0, +) <= 100)
        #expect(receiver.alerts() == ["firing not-deployed"])
    }
}

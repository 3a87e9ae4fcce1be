import Lab
import Support
import System
import Testing

@testable import Samples

/// Nothing leaks, and nobody else steers it.
struct PrivacyTests: UsualWatchedSite {
    let setUp = try! UsualSetUp()
    var scratch: Scratch { site.scratch }
    let hook = "hook --chain site.pem --key site.key"

    func mode(_ name: String) throws -> String { try scratch.shell("stat -c %a \(name)").trimmed }

    func configureWithSecretURL() throws {
        try site.configure(
            "endpoints: [{ host: api.test, connect: [\"\(server.address)\"] }]\nalerts: [{ type: webhook, url_env: HOOK }]"
        )
        try scratch.write("environment", "HOOK=\(receiver.url)/hook\n")
    }

    @Test func theEnvironmentFileIsReadAndRealVariablesWin() throws {
        try configureWithSecretURL()
        try server.serve(try site.renewed())
        try scratch.pinwatch("check --notify")
        #expect(receiver.alerts() == ["firing lockout"])
        #expect(try scratch.pinwatch("alerts test", environment: ["HOOK": receiver.url + "/real"]).code == 0)
        #expect(receiver.requests("/real").count == 2)
    }

    @Test func aReloadTakesANewSecret() throws {
        try configureWithSecretURL()
        let daemon = try RunningDaemon(in: scratch)
        try scratch.write("environment", "HOOK=\(receiver.url)/new\n")
        try server.serve(try site.renewed())
        try scratch.shell("kill -HUP \(daemon.process.id)")
        try eventually("the new URL is told: \(daemon.process.err)") { !receiver.requests("/new").isEmpty }
    }

    @Test func anEnvironmentFileThatAnybodyMayWriteIsNotRead() throws {
        try configureWithSecretURL()
        try scratch.shell("chmod 666 environment")
        let result = try scratch.pinwatch("alerts test")
        #expect(result.err.contains("environment is not read"))
        #expect(receiver.requests("/hook").isEmpty)
    }

    @Test func aFailedReloadQuotesNoSecret() throws {
        let secrets = [
            "fromTheFile0123", "fromAVariable012", "fromAChannel0123", String(site.leaf.key.pem.lines[1]), "hunter",
            "T0AAAxk29fjqLw83nvPq7",
        ]
        try scratch.write("environment", "BALANCER=\(secrets[0])\n")
        try scratch.write(
            "reload.sh",
            "set -ex\ncat site.key\necho $DNS_TOKEN; grep -o 'http.*[0-9]' pinwatch.yaml\n: -p \(secrets[4])\necho /hooks/\(secrets[5])\nls /$BALANCER\n"
        )
        try site.configure(
            "metrics_file: a.prom\nendpoints: [{ host: api.test, install_to: tls, then: sh reload.sh }]\n"
                + "alerts: [{ type: webhook, url: \"\(receiver.url)/hook?\(secrets[2])\" }]")
        let result = try scratch.pinwatch(hook, environment: ["DNS_TOKEN": secrets[1]])
        let told = receiver.requests("/hook").map { "\($0["json"])" }.joined()
        #expect(told.contains("cannot access") && told.contains("/***"))
        #expect(try !scratch.read("a.prom").contains("cannot access"))
        for text in [result.out + result.err, told, try scratch.read("a.prom"), try scratch.read("state.db")] {
            #expect(secrets.filter(text.contains) == [])
        }
    }

    @Test(arguments: ["chmod 666 pinwatch.yaml", "chmod 777 ."])
    func aConfigThatOthersMayWriteIsJudgedByAndDirectsNothing(opening: String) throws {
        try site.configure(
            "state: s.db\nmetrics_file: a.prom\nalerts: [{ type: command, command: touch ran }]\n"
                + "endpoints: [{ host: api.test, connect: [\"\(server.address)\"], install_to: tls, then: touch ran }]")
        try scratch.shell(opening)
        let before = try Files.names(in: scratch.path)
        for command in [
            hook, "check --notify", "alerts test", "guard --apply", "silence api.test --until 1h --reason x",
        ] {
            let result = try scratch.pinwatch(command)
            #expect(result.code == 3, "\(command)")
            #expect(result.err.contains("--config pinwatch.yaml"), "\(command)")
        }
        #expect(try scratch.pinwatch("gate --chain site.pem").code == 0)
        try server.serve(try site.renewed())
        #expect(try scratch.pinwatch("check").code == 2)
        #expect(try Files.names(in: scratch.path) == before)
        try scratch.pinwatch(hook + " --config pinwatch.yaml")
        #expect(Files.exists(scratch["ran"]))
    }

    @Test func suchAConfigCannotSendThisUsersFileAway() throws {
        try scratch.write("pinwatch.yaml", "releases_from: { url: \"\(receiver.url)/pins\", token_file: token }")
        try scratch.write("token", "private")
        try scratch.shell("chmod 666 pinwatch.yaml")
        #expect(try scratch.pinwatch("gate --chain site.pem").err.contains("gets no secret from that file"))
        #expect(receiver.requests("/pins").isEmpty)
    }

    @Test func aMetricsFileDoesNotMoveTheState() throws {
        try configureWithSecretURL()
        try server.serve(try site.renewed())
        try scratch.pinwatch("check --notify")
        try scratch.shell("printf '\\nmetrics_file: a.prom\\n' >>pinwatch.yaml")
        try scratch.pinwatch("check --notify")
        #expect(receiver.alerts() == ["firing lockout"])
        // One that is beside the metrics file already stays in use.
        try scratch.shell("mv state.db .a.prom.db; rm state.db*")
        try scratch.pinwatch("check --notify")
        #expect(receiver.alerts() == ["firing lockout"])
        #expect(!Files.exists(scratch["state.db"]))
    }

    @Test func aStickyFolderLeavesThisUsersConfigAlone() throws {
        try site.configure("endpoints: [{ host: api.test, install_to: tls, then: touch ran }]")
        try scratch.shell("chmod 1777 .")
        #expect(try scratch.pinwatch(hook).code == 0)
        #expect(Files.exists(scratch["ran"]))
    }

    @Test func aNewConfigAndAnOldStateFileArePrivate() throws {
        try scratch.write("Info.plist", AppFiles.ats(AppFiles.atsDomain("api.test", leaf: site.pins)))
        try scratch.pinwatch("init Info.plist --output new.yaml")
        #expect(try mode("new.yaml") == "600")
        try configure()
        try scratch.pinwatch("check --notify")
        try scratch.shell("chmod 644 state.db state.db.spare")
        try scratch.pinwatch("check --notify")
        #expect(try mode("state.db state.db.spare") == "600\n600")
    }
}

import Daemon
import Foundation
import Lab
import Model
import Support
import System
import Testing

@testable import Samples

struct DaemonTests {
    let site = try! Site(names: ["api.test", "*.api.test"])
    let server: LabServer
    let receiver: Receiver

    init() throws {
        server = try LabServer(site.chain)
        receiver = try Receiver(in: site.scratch)
    }

    func configure(
        apps: String? = nil, interval: String = "1s", endpoint: String = "", hosts: [String] = ["api.test"],
        alerts: String = "", rest: String = ""
    ) throws {
        let endpoints = hosts.map {
            "  - { host: \($0), connect: [\"\(server.address)\"], owner: platform, runbook: \"https://wiki.test/pins\", \(endpoint) }"
        }
        try site.configure(
            apps: apps,
            """
            state: state.db
            interval: \(interval)
            alerts: [{ type: webhook, url: "\(receiver.url)/hook", min_severity: critical }, \(alerts)]
            endpoints:
            \(endpoints.joined(separator: "\n"))
            \(rest)
            """)
    }

    @Test func aKeySwapAtEveryHostOfALargeFleetIsOneAlert() throws {
        let releases = (0..<80).map {
            "{ version: '\($0)', pins: { hosts: '*.api.test', sha256: ['\(site.leaf.pin)', '\(site.backup.pin)'] } }"
        }
        try configure(
            apps: "  - { name: shop, releases: [\(releases.joined(separator: ", "))] }", interval: "1d",
            hosts: (0..<130).map { "h\($0).api.test" }, rest: "write_token_file: write-token")
        try site.scratch.write("write-token", "a-token-for-writing")
        let daemon = try RunningDaemon(in: site.scratch)
        func count(_ value: Int) throws -> Int {
            try daemon.get("/metrics").body.ranges(of: "release=\"79\"} \(value)\n").count
        }
        try eventually("all connect") { try count(1) == 130 }
        try server.serve(try site.renewed(names: ["*.api.test"]))
        // No round is under way, so that the swap does not fall between two of its probes.
        let form = #"{"host": "h0.api.test", "name": "tester"}"#
        #expect(try daemon.get("/api/probe", "-d", form, "--oauth2-bearer", "a-token-for-writing").status == 200)
        try eventually("all are out") { try count(0) == 130 && !receiver.requests("/hook").isEmpty }
        let first = receiver.requests("/hook")[0]["json"]["data"]
        #expect(first["summary"].text.contains("and 129 more hosts"))
        #expect(first["findings"].list.prefix(2).map { $0["release"] } == ["0", "1"])
        #expect(try daemon.get("/api/status").body.ranges(of: "\"code\":\"lockout\"").count == 130 * 80)
    }

    @Test func aSwappedKeyShowsEverywhereAndThenClears() throws {
        let (managerPort, prometheusPort, port) = (try freePort(), try freePort(), try freePort())
        try site.scratch.write("am.yaml", "route: { receiver: none }\nreceivers: [{ name: none }]\n")
        try site.scratch.write(
            "prom.yaml",
            """
            global: { scrape_interval: 1s, evaluation_interval: 1s }
            rule_files: [\(repository)/deploy/prometheus/rules.yaml]
            scrape_configs: [{ job_name: pinwatch, static_configs: [{ targets: ["127.0.0.1:\(port)"] }] }]
            """)
        let manager = try site.scratch.serve(
            [
                "prometheus-alertmanager", "--config.file=am.yaml", "--storage.path=am", "--cluster.listen-address=",
                "--web.listen-address=127.0.0.1:\(managerPort)",
            ], port: managerPort)
        let prometheus = try site.scratch.serve(
            [
                "prometheus", "--config.file=prom.yaml", "--storage.tsdb.path=prom",
                "--web.listen-address=127.0.0.1:\(prometheusPort)",
            ], port: prometheusPort)
        try configure(
            alerts: "{ type: alertmanager, url: \"http://127.0.0.1:\(managerPort)\", match: { code: lockout } }")
        let daemon = try RunningDaemon(in: site.scratch, port: port)
        func query(_ text: String) throws -> [String] {
            let reply = try site.scratch.fetch(
                "http://127.0.0.1:\(prometheusPort)/api/v1/query", ["--data-urlencode", "query=\(text)"])
            return Tree(parsing: reply.body)["data"]["result"].list.map { $0["value"][1].text }
        }
        func expect(lockedOut: Bool, webhook: [String]) throws {
            try eventually("the webhook has \(webhook), not \(receiver.alerts())") { receiver.alerts() == webhook }
            try eventually("Alertmanager agrees") {
                Tree(parsing: try site.scratch.fetch("http://127.0.0.1:\(managerPort)/api/v2/alerts").body).list.map {
                    $0["labels"]["app"]
                } == (lockedOut ? ["shop"] : [])
            }
            try eventually("Prometheus agrees") {
                try query(#"pinwatch_release_connects{host="api.test",port="443",app="shop",release="current"}"#) == [
                    lockedOut ? "0" : "1"
                ]
                    && query(#"ALERTS{alertname="PinnedAppLockedOut"}"#).count == (lockedOut ? 1 : 0)
            }
            let page = try site.scratch.browse(daemon.url)
            #expect(
                page.contains("<span class=\"tag critical\">✕ 100% out") == lockedOut
                    && page.contains("Nobody is locked out.") != lockedOut)
        }
        try expect(lockedOut: false, webhook: [])
        try server.serve(try site.renewed())
        try expect(lockedOut: true, webhook: ["firing lockout"])
        try site.scratch.shell("curl -s \(daemon.url)/metrics | promtool check metrics")
        try server.serve(site.chain)
        try expect(lockedOut: false, webhook: ["firing lockout", "resolved lockout"])
        daemon.process.send(SIGTERM)
        let end = try daemon.process.wait()
        #expect(end.code == 0 && end.err.lines.count { $0.contains("critical lockout") } == 1)
        withExtendedLifetime((manager, prometheus)) {}
    }

    @Test func noAlertIsLostToADeadReceiverAndAKill() throws {
        try configure(alerts: "{ type: command, command: \"cat >>told\" }")
        receiver.stop()
        try server.serve(try site.renewed())
        let first = try RunningDaemon(in: site.scratch)
        try eventually("the other channel is told meanwhile") {
            (try? site.scratch.read("told"))?.contains("lockout") == true
        }
        first.process.send(SIGKILL)
        try first.process.wait()
        try server.serve(site.chain)
        try receiver.start()
        let second = try RunningDaemon(in: site.scratch)
        // A message may arrive twice.
        try eventually("both arrive, in order: \(receiver.alerts())") {
            receiver.alerts().distinct == ["firing lockout", "resolved lockout"]
                && receiver.alerts().last == "resolved lockout"
        }
        withExtendedLifetime(second) {}
    }

    @Test func aHundredHostsBehindOneIntermediateMakeOneMessage() throws {
        let hosts = (0..<100).map { "h\($0).api.test" }
        try configure(
            apps:
                "  - { name: shop, share: 40, pins: [\(inline([site.issuer.pin, strayPin()], hosts: "\"*.api.test\"", "level: ca"))] }",
            interval: "60s", hosts: hosts, alerts: "{ type: slack, url: \"\(receiver.url)/slack\" }")
        let daemon = try RunningDaemon(in: site.scratch)
        try daemon.waitFor(status: "ok")
        let sibling = try site.root.issue(.authority("Test Issuing 2"))
        try server.serve([try sibling.issue(.server(["*.api.test"]), key: site.leaf.key), sibling])
        try daemon.waitFor(status: "critical")
        try daemon.waitForProbes(3)
        let parts = receiver.requests("/hook").map { $0["json"]["data"] }
        #expect(parts.flatMap { $0["findings"].list }.count == 100)
        #expect(parts.count { $0["part"] == 1 } == 1)
        let texts = receiver.requests("/slack").map { $0["json"]["text"].text }
        let facts = [
            "40% of users", "since", "\(server.address)", site.issuer.pin.base64, sibling.pin.base64, "platform",
            "https://wiki.test/pins",
        ]
        #expect(texts.count == 1 && facts.allSatisfy { texts.joined().contains($0) }, "\(texts)")
    }

    @Test func aMassFailureIsOneAlertAndALockoutOutlastsAnOutage() throws {
        let port = try freePort()
        var own: LabServer? = try LabServer(site.chain, port: port)
        try configure(interval: "3s", hosts: ["api.test"] + (0..<11).map { "h\($0).api.test" })
        try site.scratch.shell("sed -i 's/\(server.address)/127.0.0.1:\(port)/' pinwatch.yaml")
        try own?.serve(try site.renewed(names: ["api.test", "*.api.test"]))
        let daemon = try RunningDaemon(in: site.scratch)
        try eventually("the lockout") { receiver.alerts() == ["firing lockout"] }
        own = nil
        try eventually("one alert for all, not \(receiver.alerts())") { receiver.alerts().count > 1 }
        try daemon.waitForProbes(12)
        #expect(receiver.alerts() == ["firing lockout", "firing mass-failure"])
        #expect(Set(daemon.status.outcomes) == ["unknown"] && daemon.status.findings("unreachable").count == 12)
        own = try LabServer(site.chain, port: port)
        try eventually("all ends, not \(receiver.alerts())") {
            Set(receiver.alerts().dropFirst(2).flatMap { $0.split(separator: " ") }) == [
                "resolved", "lockout", "mass-failure",
            ]
        }
        withExtendedLifetime(own) {}
    }

    @Test func changedFilesAreNoticedWithoutWaitingForTheInterval() throws {
        try site.scratch.write("app.xml", AppFiles.android(AppFiles.androidDomain("api.test", site.pins)))
        try site.scratch.write("tls/fullchain.pem", site.chain.pem)
        try site.certbot(versions: [site.chain], "key_type = ecdsa\nreuse_key = True")
        try configure(apps: "  - { name: shop, pins: app.xml }", interval: "1d", endpoint: "renewal: le, wait: 4s")
        let daemon = try RunningDaemon(in: site.scratch)
        try daemon.waitFor(status: "ok")
        let renewed = try site.renewed(key: site.leaf.key)
        try site.certbot(versions: [site.chain, renewed], "key_type = ecdsa\nreuse_key = True")
        try daemon.waitForProbes(1)
        try eventually("the wait runs out") { daemon.status.problems == ["warning not-deployed"] }
        try eventually("/probe agrees") { try daemon.get("/probe?target=api.test").body.contains("not-deployed") }
        try site.scratch.write(
            "app.xml", AppFiles.android(AppFiles.androidDomain("api.test", [strayPin(1), strayPin(2)])))
        try daemon.waitFor(status: "critical")
    }

    @Test func aBadConfigLeavesTheOldOneRunningAndSystemdIsKeptInformed() throws {
        try configure(alerts: "{ type: heartbeat, url: \"\(receiver.url)/beat\" }")
        let script =
            "import socket; s = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM); s.bind('notify')\nwhile True: print(s.recv(999).decode(), flush=True)"
        let systemd = try site.scratch.start(["python3", "-c", script])
        try eventually("the socket") { Files.exists(site.scratch["notify"]) }
        let daemon = try RunningDaemon(
            in: site.scratch, environment: ["NOTIFY_SOCKET": site.scratch["notify"], "WATCHDOG_USEC": "400000"])
        try daemon.waitFor(status: "ok")
        try site.scratch.write("pinwatch.yaml", "aps: []")
        daemon.process.send(SIGHUP)
        try eventually("the refusal") {
            daemon.process.err.contains("the old config keeps running: pinwatch.yaml:1: unknown key")
        }
        try daemon.waitForProbes(1)
        #expect(
            try daemon.get("/metrics").body.contains("\npinwatch_config_last_reload_successful 0\n")
                && daemon.get("/healthz").status == 200)
        try configure(apps: "  - { name: other, pins: [\(inline([strayPin()]))] }")
        daemon.process.send(SIGHUP)
        try daemon.waitFor(status: "critical")
        daemon.process.send(SIGTERM)
        try eventually("STOPPING") { systemd.out.contains("STOPPING=1") }
        #expect(
            systemd.out.hasPrefix("READY=1\n") && systemd.out.contains("WATCHDOG=1")
                && systemd.out.contains("RELOADING=1\nMONOTONIC_USEC="))
        #expect(!receiver.requests("/beat").isEmpty)
    }

    @Test func aRenewalThatTheHookHeldBackIsNoNewsAtEachProbe() throws {
        try site.certbot(versions: [site.chain, try site.renewed()])
        try configure(endpoint: "renewal: le, install_to: tls")
        try #require(try site.scratch.pinwatch("hook --chain site.pem --key site.key").code == 0)
        try #require(try site.scratch.pinwatch("hook", environment: ["RENEWED_LINEAGE": "le/live/api.test"]).code == 2)
        let daemon = try RunningDaemon(in: site.scratch)
        try daemon.waitForProbes(3)
        #expect(daemon.status.problems.contains("critical renewal-blocked"))
        #expect(!daemon.process.err.contains("renewal-blocked") && receiver.alerts().count == 1)
    }

    @Test func theForecastFollowsAChangedRenewalSetting() throws {
        try site.certbot(versions: [site.chain], "key_type = ecdsa\nreuse_key = True")
        try configure(endpoint: "renewal: le/renewal/api.test.conf")
        let daemon = try RunningDaemon(in: site.scratch)
        func foreseesALockout() throws -> Bool {
            try daemon.get("/metrics").body.contains("\npinwatch_forecast_lockout_seconds{")
        }
        try daemon.waitFor(status: "ok")
        #expect(try !foreseesALockout())
        try site.scratch.shell("sed -i /reuse_key/d le/renewal/api.test.conf")
        try daemon.waitFor(status: "warning")
        #expect(try foreseesALockout())
    }

    @Test func probeAnswersOnlyForKnownHostsAndOnlyWithTheToken() throws {
        try configure(rest: "token_env: TOKEN")
        let daemon = try RunningDaemon(in: site.scratch, "--stateless", environment: ["TOKEN": "s3cret"])
        #expect(
            try [
                daemon.get("/"), daemon.get("/", "-u", "x:wrong"), daemon.get("/", "-u", "x:s3cret"),
                daemon.get("/healthz"),
            ].map(\.status) == [401, 401, 200, 200])
        #expect(Tree(parsing: try daemon.get("/api/status", "-u", "x:s3cret").body)["status"] == "unknown")
        func probe(_ target: String) throws -> (status: Int, body: String) {
            try daemon.get("/probe?target=\(target)", "-H", "Authorization: Bearer s3cret")
        }
        #expect(try [probe(""), probe("\(server.address)")].map(\.status) == [400, 403])
        #expect(
            try probe("api.test:443").body.contains("\nprobe_success 1\n")
                && probe("api.test").body.contains("\nprobe_ssl_earliest_cert_expiry 1"))
        try server.serve(try site.renewed())
        #expect(try probe("api.test").status == 200 && probe("api.test").body.contains("\nprobe_success 0\n"))
        try configure()
        #expect(try site.scratch.pinwatch("daemon --listen 192.0.2.1:7469").err.contains("is not loopback"))
    }

    @Test func theScheduleSpreadsItsProbesAndKnowsWhenItIsBehind() {
        var schedule = Schedule(count: 100, interval: 100, now: 0)
        schedule.finish(schedule.take(at: 0), at: 0)
        for second in 1...300 {
            let due = schedule.take(at: Double(second) + 0.5)
            #expect(due == [(second - 1) % 100])
            schedule.finish(due.filter { $0 != 7 || second < 200 }, at: Double(second))
        }
        #expect(schedule.overdue(at: 300, grace: 5) == 0 && schedule.overdue(at: 320, grace: 5) == 1)
    }

    @Test func aCommandGetsEachReleaseOfAFoldedLockout() throws {
        let releases = (0..<80).map {
            "{ version: '\($0)', pins: { hosts: h0.api.test, sha256: ['\(strayPin(1))', '\(strayPin(2))'] } }"
        }
        try configure(
            apps: "  - { name: shop, releases: [\(releases.joined(separator: ", "))] }", interval: "1d",
            hosts: (0..<130).map { "h\($0).api.test" },
            alerts: "{ type: command, command: 'cat >new && mv new told', match: { code: lockout } }")
        let daemon = try RunningDaemon(in: site.scratch)
        try eventually("the command has run") { Files.exists(site.scratch["told"]) }
        #expect(Tree(parsing: try site.scratch.read("told"))["data"]["findings"].list.count == 80)
        withExtendedLifetime(daemon) {}
    }

    @Test func anOutageStaysInSightWhileAReloadWaitsForItsProbes() throws {
        try server.serve(try site.renewed())
        try configure(interval: "1d")
        let daemon = try RunningDaemon(in: site.scratch)
        try daemon.waitFor(status: "critical")
        let silent = try ListeningSocket(HostPort(listening: "127.0.0.1:0")!)
        try site.scratch.shell("sed -i 's/\(server.address)/\(silent.address)/' pinwatch.yaml")
        daemon.process.send(SIGHUP)
        try eventually("it has reloaded") { daemon.process.err.contains("reloaded the config") }
        #expect(try daemon.get("/metrics").body.contains("code=\"lockout\""))
        withExtendedLifetime(silent) {}
    }

    @Test func aReloadSaysThatANewListenerForReportsTakesARestart() throws {
        try configure(interval: "1d")
        let daemon = try RunningDaemon(in: site.scratch)
        try site.scratch.shell("printf '\\nreports: { listen: \"127.0.0.1:\(try freePort())\" }' >>pinwatch.yaml")
        daemon.process.send(SIGHUP)
        try eventually("it has reloaded") { daemon.process.err.contains("reloaded the config") }
        #expect(daemon.process.err.contains("takes a restart"))
    }
}

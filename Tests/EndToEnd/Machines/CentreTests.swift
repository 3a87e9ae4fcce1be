import Foundation
import Lab
import Support
import System
import Testing

@testable import Samples

/// A centre and its servers, each in a network namespace of its own, with real node_exporter, Prometheus and
/// Alertmanager. The namespaces reach only each other.
struct CentreTests {
    let site = try! Site()
    let centreAddress = "10.77.0.1"
    var scratch: Scratch { site.scratch }

    /// Holds a new network namespace open, and returns what runs a command in it.
    func makeNamespace(inside outer: [String], keeping processes: inout [Running]) throws -> (
        prefix: [String], id: pid_t
    ) {
        let unshare = outer.isEmpty ? ["unshare", "--user", "--map-root-user", "--net"] : outer + ["unshare", "--net"]
        let holder = try scratch.start(
            unshare + ["sh", "-c", "ip link set lo up && echo ready && exec sleep infinity"])
        processes.append(holder)
        try eventually("the namespace is made: \(holder.err)") { holder.out == "ready\n" }
        return (["nsenter", "--target", "\(holder.id)", "--user", "--net", "--preserve-credentials"], holder.id)
    }

    func run(_ prefix: [String], _ script: String) throws -> String {
        try scratch.run(prefix + ["sh", "-ec", script]).out
    }

    @Test func aHoldShowsAtTheCentreAndARenewalPassesWithoutIt() throws {
        var processes: [Running] = []
        defer { withExtendedLifetime(processes) {} }
        let centre = try makeNamespace(inside: [], keeping: &processes).prefix
        func serve(_ prefix: [String], _ line: String) throws -> Running {
            processes.append(try scratch.start(prefix + line.split(separator: " ").map(String.init)))
            return processes[processes.count - 1]
        }
        try #require(
            try run(
                centre,
                "ip link add lan type bridge; ip address add \(centreAddress)/24 dev lan; ip link set lan up; echo done"
            ) == "done\n")
        try scratch.write("token", "a-token-for-the-test\n")
        try scratch.write("centre", chain: try site.renewed(names: [centreAddress]))
        try scratch.write("issuer.pem", site.issuer.pem)
        _ = try serve(
            centre,
            "openssl s_server -www -accept \(centreAddress):443 -cert site.pem -key site.key -cert_chain issuer.pem")
        try site.configure(
            """
            state: state.db
            interval: 1s
            token_file: token
            listen: \(centreAddress):7469
            tls: { cert: centre.pem, key: centre.key }
            endpoints: [{ host: api.test, connect: [\(centreAddress)] }]
            fleet: { prometheus: "http://127.0.0.1:9090" }
            alerts: [{ type: alertmanager, url: "http://127.0.0.1:9093" }]
            """)
        try scratch.write(
            "prometheus.yml",
            "scrape_configs: [{ job_name: node, scrape_interval: 1s, static_configs: [{ targets: [\((2...4).map { "'10.77.0.\($0):9100'" }.joined(separator: ","))] }] }]"
        )
        try scratch.write("alertmanager.yml", "route: { receiver: nobody }\nreceivers: [{ name: nobody }]")
        _ = try serve(
            centre,
            "prometheus --config.file=prometheus.yml --storage.tsdb.path=series --web.listen-address=127.0.0.1:9090")
        _ = try serve(
            centre,
            "prometheus-alertmanager --config.file=alertmanager.yml --storage.path=alerts --web.listen-address=127.0.0.1:9093 --cluster.listen-address="
        )
        let daemon = try serve(centre, "\(pinwatchPath) daemon")
        func status() throws -> Finished {
            Finished(
                code: 0,
                out: try run(
                    centre,
                    "curl -s --cacert roots.pem --oauth2-bearer $(cat token) https://\(centreAddress):7469/api/status"),
                err: "")
        }
        func states() throws -> [String] { try status().json["machines"].list.texts("state") }
        try eventually("the centre answers: \(daemon.err)") { try status().out != "" }
        #expect(
            try run(centre, "curl -s --cacert roots.pem https://\(centreAddress):7469/api/pins") == "give the token\n")

        var exporters: [Running] = []
        let servers = try (2...4).map { number in
            let (prefix, id) = try makeNamespace(inside: centre, keeping: &processes)
            _ = try run(
                centre,
                "ip link add to\(number) type veth peer name eth netns \(id); ip link set to\(number) master lan up")
            _ = try run(prefix, "ip address add 10.77.0.\(number)/24 dev eth; ip link set eth up")
            let config = """
                state: state.db
                metrics_file: textfiles/pinwatch.prom
                releases_from: { url: "https://\(centreAddress):7469/api/pins", token_file: ../token, ca_file: ../roots.pem }
                """
            let server = try ReportingServer(
                "web-\(number)", of: site, address: centreAddress, prefix: prefix, config: config)
            #expect(try server.renew(to: site.chain).problems == [])
            #expect(try server.run("check --notify").code == 0)
            exporters.append(
                try serve(
                    prefix,
                    "prometheus-node-exporter --collector.disable-defaults --collector.textfile --collector.textfile.directory=web-\(number)/textfiles"
                ))
            return server
        }
        try eventually("three machines are in order: \(daemon.err)", within: 120) {
            try states() == ["ok", "ok", "ok"]
        }

        #expect(try servers[1].renew(to: try site.renewed()).json["decisions"][0]["action"] == "held-back")
        try eventually("the hold shows at the centre") { try states() == ["ok", "held", "ok"] }
        #expect(try status().json["status"] == "critical")
        try eventually("Alertmanager has the hold") {
            Tree(parsing: try run(centre, "curl -s http://127.0.0.1:9093/api/v2/alerts")).list.contains {
                $0["labels"]["code"] == "renewal-blocked" && $0["labels"]["machine"] == "10.77.0.3:9100"
            }
        }
        exporters[2].send(SIGKILL)
        try eventually("a machine is missed") { try status().problems.contains("warning machine-silent") }
        // Prometheus remembers it for a centre that has no state.
        let fresh = Tree(parsing: try run(centre, "\(pinwatchPath) fleet --state other.db --format json"))
        #expect(fresh["machines"].list.texts("state") == ["ok", "held", "silent"])

        daemon.send(SIGKILL)
        try daemon.wait()
        let toBackup = try servers[0].renew(to: try site.renewed(key: site.backup))
        #expect(toBackup.json["decisions"][0]["action"] == "installed")
        #expect(toBackup.problems.contains("warning centre-unavailable"))
        #expect(try servers[0].renew(to: try site.renewed()).json["decisions"][0]["action"] == "held-back")
        // With no copy at all, only the same key gets through.
        try scratch.shell("rm web-4/state.db.releases-*")
        #expect(
            try servers[2].renew(to: try site.renewed(key: site.leaf.key)).json["decisions"][0]["action"] == "installed"
        )
        #expect(
            try servers[2].renew(to: try site.renewed(key: site.backup)).json["decisions"][0]["action"] == "held-back")
    }

    @Test func aBadAnswerLeavesTheLastGoodCopy() throws {
        try site.scratch.write("app.xml", AppFiles.android(AppFiles.androidDomain("api.test", site.pins)))
        let server = try LabServer(site.chain)
        try site.configure(
            apps: "  - { name: shop, pins: app.xml }",
            "endpoints: [{ host: api.test, connect: [\"\(server.address)\"] }]")
        let centre = try RunningDaemon(in: scratch)
        try scratch.write("web.yaml", "ca_files: [roots.pem]\nreleases_from: { url: \"\(centre.url)/api/pins\" }")
        func gate() throws -> Finished { try scratch.json("gate --chain site.pem --config web.yaml") }
        #expect(try gate().problems == [])
        try scratch.write("app.xml", "<network-security")
        try eventually("the centre has no whole list") { try centre.get("/api/pins").status == 503 }
        #expect(try gate().problems == ["warning centre-unavailable"])
        #expect(try gate().outcomes == ["connects"])
        try scratch.write("web.yaml", "releases_from: { url: \"http://pins.test/api/pins\" }")
        #expect(try gate().err.contains("must start with https://"))
    }
}

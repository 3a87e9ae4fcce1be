import Foundation
import Lab
import Support
import Testing

@testable import Samples

struct FailureReportTests: WatchedSite {
    let site = try! Site()
    let server: LabServer
    let receiver: Receiver
    let port = try! freePort()

    init() throws { (server, receiver) = (try LabServer(site.chain), try Receiver(in: site.scratch)) }

    func post(_ report: [String: any JSONValue], times: Int) throws {
        try site.scratch.write("report.json", JSON(report).compact)
        try site.scratch.shell(
            "ab -q -k -n \(times) -c \(min(times, 8)) -p report.json -T application/json http://127.0.0.1:\(port)/reports"
        )
    }

    @Test func aSurgeOnOurOwnKeyPagesOnceAndATrickleDoesNot() throws {
        let releases = "{ version: 4.2, share: 90, pins: [\(inline(site.pins))] }"
        try configure(apps: "  - { name: shop, releases: [\(releases)] }", "reports: { listen: \"127.0.0.1:\(port)\" }")
        let (new, proxy) = (
            try site.renewed(key: site.backup), try LabCertificate(.authority("Proxy")).issue(.server(["api.test"]))
        )
        try server.serve(new)
        let daemon = try RunningDaemon(in: site.scratch)
        try daemon.waitFor(status: "ok")
        func trustKit(_ chain: [LabCertificate], version: String = "4.2", result: Int = 1) -> [String: any JSONValue] {
            [
                "hostname": "api.test", "app-version": version, "app-vendor-id": "DEVICE-1",
                "validation-result": result, "validated-certificate-chain": chain.map(\.pem),
            ]
        }
        try post(trustKit([proxy]), times: 30)
        try post(trustKit(new, version: "3.0"), times: 30)
        try post(trustKit(new, result: 2), times: 30)
        try post(["host": "api.test", "release": "4.2", "pins": [new[0].pin]], times: 19)
        try daemon.waitForProbes(3)
        #expect(receiver.alerts() == [])
        for _ in 0..<2 {
            try post(trustKit(new), times: 40)
            try daemon.waitForProbes(3)
        }
        #expect(receiver.alerts() == ["firing report-surge"] && daemon.status.outcomes == ["connects"])
        let counts = try daemon.get("/metrics").body.lines.compactMap {
            $0.removingPrefix("pinwatch_failure_reports{host=\"api.test\",kind=")?.filter { $0 != "\"" }
        }
        #expect(
            counts == [
                "own-chain,group=shop 4.2} 99", "trust-failed,group=} 30", "foreign-chain,group=CN=Proxy} 30",
                "straggler,group=older releases} 30",
            ])
        #expect(
            try site.scratch.browse(daemon.url).contains(">CN=Proxy</td>")
                && !site.scratch.read("state.db").contains("DEVICE-1"))
        #expect(try site.scratch.fetch("http://127.0.0.1:\(port)/metrics").status == 404)
        try site.scratch.write("big", String(repeating: " ", count: 70_000))
        #expect(try site.scratch.fetch("http://127.0.0.1:\(port)/reports", ["--data-binary", "@big"]).status == 413)
    }

    @Test func aFloodOfJunkReportsLeavesMemoryDiskAndProbesAlone() throws {
        try configure("reports: { listen: \"127.0.0.1:\(port)\", threshold: 1000000 }")
        // AddressSanitizer would otherwise hold on to what is freed.
        let options = cleanEnvironment["ASAN_OPTIONS", default: ""] + " quarantine_size_mb=0"
        let daemon = try RunningDaemon(in: site.scratch, environment: ["ASAN_OPTIONS": options])
        try daemon.waitFor(status: "ok")
        func memory() throws -> Int {
            Int(try site.scratch.shell("awk '/VmRSS/ { print $2 }' /proc/\(daemon.process.id)/status").trimmed)!
        }
        try post(["host": "api.test", "pins": [strayPin()]], times: 5000)
        let (before, disk) = (try memory(), try site.scratch.bytes("state.db").count)
        for round in 0..<UInt64(200) {
            try post(["host": "api.test", "pins": [strayPin(round), strayPin(round + 1)]], times: 1000)
        }
        let metrics = try daemon.get("/metrics").body
        #expect(try memory() < before + 20_000 && site.scratch.bytes("state.db").count == disk)
        #expect(metrics.lines.count { $0.hasPrefix("pinwatch_failure_reports{") } <= 101)
        #expect(
            receiver.alerts() == [] && daemon.status.json["status"] == "ok"
                && !daemon.process.err.contains("monitor-behind"))
    }

    @Test func aRestartDoesNotEndASurge() throws {
        try configure("reports: { listen: \"127.0.0.1:\(port)\" }")
        var daemon: RunningDaemon? = try RunningDaemon(in: site.scratch)
        try daemon?.waitFor(status: "ok")
        try post(["host": "api.test", "pins": [site.leaf.pin]], times: 40)
        try eventually("the surge is told") { receiver.alerts() == ["firing report-surge"] }
        daemon = nil
        try eventually("the port is free") { !isListening(port) }
        try RunningDaemon(in: site.scratch).waitForProbes(4)
        #expect(Set(receiver.alerts()) == ["firing report-surge"])
    }
}

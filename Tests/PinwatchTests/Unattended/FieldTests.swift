import Foundation
import Lab
import OSSupport
import PinCore
import Testing

struct FieldTests {
    let site = try! Site()
    let server: LabServer
    let receiver: Receiver
    let port = try! freePort()

    init() throws {
        server = try LabServer(site.chain)
        receiver = try Receiver(in: site.scratch)
    }

    func configure(apps: String? = nil, _ rest: String = "") throws {
        let common =
            "state: state.db\ninterval: 1s\nendpoints: [{ host: api.test, connect: [\"\(server.address)\"] }]\n"
        try site.configure(apps: apps, common + "alerts: [{ type: webhook, url: \"\(receiver.url)/hook\" }]\n" + rest)
    }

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

    @Test func aMillionJunkReportsLeaveMemoryDiskAndProbesAlone() throws {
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
            try post(["host": "api.test", "pins": [strayPin(round), strayPin(round + 1)]], times: 5000)
        }
        let metrics = try daemon.get("/metrics").body
        #expect(try memory() < before + 20_000 && site.scratch.bytes("state.db").count == disk)
        #expect(metrics.lines.count { $0.hasPrefix("pinwatch_failure_reports{") } <= 101)
        #expect(
            receiver.alerts() == [] && daemon.status.json["status"] == "ok"
                && !daemon.process.err.contains("monitor-behind"))
    }

    func sign(_ pins: [Pin]?, _ flags: String = "") throws -> Finished {
        if !Files.exists(site.scratch["k"]) {
            try site.scratch.write("k.pub", try site.scratch.pinwatch("pinset keygen --output k").out)
        }
        try site.scratch.write("pins.yaml", JSON(["api.test": pins ?? []]).compact)
        return try site.scratch.json(
            "pinset sign \(pins == nil ? "--kill-switch" : "pins.yaml") --key k --output set.json \(flags)")
    }

    @Test func aSignedSetVerifiesElsewhereAndBadOnesAreRefused() throws {
        try configure()
        #expect(
            try sign([strayPin(1), strayPin(2)]).problems.contains("critical lockout")
                && sign([site.leaf.pin]).problems == ["critical no-backup-pin"])
        #expect(
            try !Files.exists(site.scratch["set.json"]) && sign(site.pins).json["version"] == 1
                && sign(site.pins).json["version"] == 2)
        let python = """
            import json, base64
            from cryptography.hazmat.primitives import hashes
            from cryptography.hazmat.primitives.asymmetric import ec
            envelope = {name: base64.b64decode(value) for name, value in json.load(open("set.json")).items()}
            key = ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), base64.b64decode(open("k.pub").read()))
            key.verify(envelope["signature"], envelope["payload"], ec.ECDSA(hashes.SHA256()))
            print(*json.loads(envelope["payload"])["pins"]["api.test"])
            envelope["payload"] = envelope["payload"].replace(b":2}", b":9}")
            json.dump({name: base64.b64encode(value).decode() for name, value in envelope.items()}, open("altered.json", "w"))
            """
        #expect(
            try site.scratch.run(["/usr/bin/python3", "-c", python]).out == "\(site.leaf.pin) \(site.backup.pin)\n")
        try site.scratch.shell("openssl pkey -in k -pubout -out k.pem")
        let runs = [
            "set.json --current-version 1", "altered.json", "set.json --current-version 2",
            "set.json --at \((Date() + 91 * .day).iso)",
        ]
        for key in ["k.pub", "k.pem"] {
            #expect(
                try runs.map { try site.scratch.pinwatch("pinset verify \($0) --public-key \(key)").code } == [
                    0, 2, 2, 2,
                ])
        }
    }

    @Test func bothTheDevicesThatTookASetAndThoseThatDidNotAreJudged() throws {
        try configure()
        let next = try LabKey()
        func publish() throws {
            try receiver.reply(to: "set", with: JSON(["body": try site.scratch.read("set.json")]).compact)
        }
        _ = try sign([site.leaf.pin, next.pin])
        let first = try site.scratch.read("set.json")
        try publish()
        try configure(
            apps:
                "  - { name: shop, pins: [\(inline(site.pins))], remote: { url: \"\(receiver.url)/set\", public_key: k.pub } }"
        )
        #expect(try site.scratch.json("check").code == 0)
        try site.certbot(versions: [site.chain], "key_type = ecdsa\nreuse_key = True")
        for offline in ["gate --chain site.pem", "forecast --chain site.pem", "renewal le"] {
            #expect(
                try site.scratch.json(offline).findings("pins-unreadable").texts("severity") == ["warning"],
                "\(offline)")
        }
        #expect(
            try site.scratch.json("forecast").json["coverage"].list.texts("release") == [
                "current", "current with the remote set",
            ])
        _ = try sign(nil, "--not-after 2d")
        try publish()
        #expect(try site.scratch.json("check").problems == ["warning kill-switch", "warning pin-set-expiring"])
        try site.scratch.write("set.json", first)
        try publish()
        try server.serve(try site.renewed(key: next))
        let result = try site.scratch.json("check")
        #expect(result.outcomes == ["refused", "connects"] && result.problems.contains("warning pinset-rollback"))
        try receiver.reply(to: "set", with: #"{"body": "{}"}"#)
        #expect(try site.scratch.json("check").problems.contains("warning pinset-refused"))
        try receiver.reply(to: "set", with: #"{"status": 503}"#)
        #expect(try site.scratch.json("check").outcomes == ["refused", "unknown"])
    }

    func log(_ keys: [Pin], after: String?, from id: Int) throws {
        func hex(_ pin: Pin) -> String { Data(base64Encoded: pin.base64)!.hex }
        let rows = keys.enumerated().map {
            JSON([
                "id": "\(id + $0)", "pubkey_sha256": hex($1), "dns_names": ["api.test"],
                "issuer": JSON(["name": "CN=Test Issuing 1", "pubkey_sha256": hex(site.issuer.pin)]),
            ])
        }
        let query = "v1/issuances?domain=api.test&match_wildcards=true&expand=dns_names&expand=issuer"
        try receiver.reply(to: "v1/issuances", with: #"{"body": []}"#)
        try receiver.reply(to: query + (after.map { "&after=\($0)" } ?? ""), with: JSON(["body": rows]).compact)
    }

    @Test func aNewlyLoggedKeyIsReportedOnceAcrossARestart() throws {
        try configure("ct: [{ type: certspotter, url: \"\(receiver.url)\", interval: 1s }]")
        try log([strayPin(1)], after: nil, from: 1)
        try log([strayPin(2)], after: "1", from: 2)
        try site.scratch.write("gated", chain: try site.renewed())
        let gated = Pin(
            pasted: try site.scratch.json("gate --chain gated.pem").json["observations"][0]["chain"][0]["pin"].text)!
        func run(polls: Int, then change: () throws -> Void = {}) throws {
            let daemon = try RunningDaemon(in: site.scratch)
            for step in 0..<2 {
                let goal = receiver.requests("/v1/issuances").count + polls
                try eventually("more polls") { receiver.requests("/v1/issuances").count >= goal }
                if step == 0 { try change() }
            }
            try daemon.waitForProbes(2)
        }
        try run(polls: 4) { try log([site.leaf.pin, gated, strayPin(3), strayPin(3)], after: "2", from: 3) }
        try run(polls: 1)
        #expect(receiver.alerts() == ["firing ct-would-lock-out"])
        #expect(try site.scratch.json("check").findings("ct-would-lock-out").texts("new") == [strayPin(3).base64])
    }

    @Test func pollingForNoHostIsNotFine() throws {
        try configure(
            apps: "  - { name: shop, pins: [\(inline(site.pins, hosts: "\"*.other.test\""))] }",
            "ct: [{ type: crtsh, url: \"\(receiver.url)\" }]")
        #expect(try site.scratch.pinwatch("ct").err.contains("nothing to look up"))
    }

    @Test func anOutageIsNeverNothingNewAndCrtShIsReadToo() throws {
        try configure(
            apps: "  - { name: shop, pins: [\(inline([site.issuer.pin, strayPin()], "level: ca"))] }",
            "ct: [{ type: crtsh, url: \"\(receiver.url)\" }]")
        let query = "?q=api.test&output=json&exclude=expired&deduplicate=Y"
        func poll(_ reply: String) throws -> Set<String> {
            try receiver.reply(to: query, with: reply)
            return try site.scratch.json("ct").problems
        }
        try receiver.reply(to: "?d=9000000000", with: JSON(["body": try site.renewed()[0].pem]).compact)
        let rows =
            #"{"body": [{"id": 9000000000, "name_value": "api.test", "common_name": null}, {"id": 9000000001, "name_value": "myapi.test"}]}"#
        #expect(
            try poll(#"{"body": [{"id": 5, "name_value": "api.test"}]}"#) == []
                && poll(#"{"body": "<html>"}"#) == ["warning ct-unavailable"])
        #expect(try poll(rows) == ["warning ct-unknown-key"] && poll(rows) == [])
        #expect(try poll(#"{"status": 429, "headers": {"Retry-After": "600"}}"#) == ["warning ct-unavailable"])
        let asked = receiver.requests("/").count
        #expect(try poll(rows) == ["warning ct-unavailable"] && receiver.requests("/").count == asked)
    }
}

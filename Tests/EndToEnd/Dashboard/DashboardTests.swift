import Foundation
import Lab
import Support
import System
import Testing

@testable import Samples

extension Scratch {
    /// Runs a scenario of `Peers/browser.py`.
    func useBrowser(_ arguments: String..., sourceLocation: SourceLocation = #_sourceLocation) throws {
        let result = try run(
            ["/usr/bin/python3", repository.joining("Tests/EndToEnd/Peers/browser.py")] + arguments,
            environment: ["HOME": path])
        #expect(result.code == 0, "\(arguments[0]): \(result.err.prefix(3000))", sourceLocation: sourceLocation)
    }
}

/// The dashboard of the demo's shop, with 3 apps, 36 releases and 30 hosts, in real Chromium.
@Suite(.serialized) struct DashboardTests {
    let scratch = try! Scratch()
    let port = try! freePort()
    let demo: Running
    var url: String { "http://127.0.0.1:\(port)/" }
    var config: String { "--config lab/shop/pinwatch.yaml" }

    init() throws {
        demo = try scratch.serve(
            [pinwatchPath, "demo", "--serve", "--keep", "lab", "--listen", "127.0.0.1:\(port)"], port: port)
        try eventually("all is probed: \(demo.err)") {
            let status = Finished(code: 0, out: try scratch.fetch(url + "api/status").body, err: "")
            return status.problems.isSuperset(of: [
                "critical lockout", "critical renewal-blocked", "warning key-changed",
            ])
        }
    }

    @Test func aLockoutOfOneOldReleaseShowsInItsRowOnEveryScreen() throws {
        try scratch.useBrowser("layout", url)
        try scratch.useBrowser("opened", url)
        try scratch.useBrowser("wall", url, "30")
    }

    @Test func eachActionWorksOnlyWithTheWriteToken() throws {
        let token = String(try #require(demo.out.firstMatch(of: /write token (\S+)/)).1)
        try scratch.shell(
            "jq '.token = \"read-token\" | .state = \"guarded.db\"' lab/shop/pinwatch.yaml >lab/shop/guarded.yaml")
        try scratch.shell(
            "python3 -c \"from sqlite3 import connect; connect('lab/shop/state.db').backup(connect('lab/shop/guarded.db'))\""
        )
        let guarded = try RunningDaemon(in: scratch, "--config", "lab/shop/guarded.yaml")
        try eventually("all is probed") {
            try guarded.get("/api/status", "-u", ":read-token").body.contains("key-changed")
        }
        try scratch.pinwatch("report --output r.html \(config)")
        try scratch.useBrowser("report", "file://" + scratch["r.html"])
        #expect(try !scratch.read("r.html").contains("api/ack"))

        let body = #"{"host": "pay.shop.example", "until": "1h", "id": "0", "name": "x", "reason": "y"}"#
        for path in ["/api/ack", "/api/silence", "/api/probe"] {
            let refusals = try [
                guarded.get(path, "-d", body), guarded.get(path, "-d", body, "--oauth2-bearer", "read-token"),
                guarded.get(path, "-d", body, "-u", ":" + token), guarded.get(path, "--oauth2-bearer", token),
                guarded.get(path, "-d", body, "--oauth2-bearer", token, "-H", "Origin: https://elsewhere.test"),
                guarded.get(path, "-d", body, "--oauth2-bearer", token, "-H", "Sec-Fetch-Site: cross-site"),
                guarded.get(path, "-d", body.replacing("\"x\"", with: "\" \""), "--oauth2-bearer", token),
            ]
            #expect(refusals.map(\.status) == [401, 403, 403, 405, 403, 403, 400])
        }
        try scratch.useBrowser(
            "actions", guarded.url.replacing("//", with: "//me:read-token@") + "/", "read-token", token)
        let decisions = try scratch.json("audit --since 1h --config lab/shop/guarded.yaml").json["decisions"].list
            .filter {
                $0["by"] == "<b>tester</b>, on the dashboard"
            }
        #expect(decisions.texts("kind") == ["action", "silence", "acknowledgement"])
        #expect(decisions.texts("reason") == ["a test", "a test", "a test"])
    }
}

struct LargeDashboardTests {
    let site = try! Site(names: ["*.api.test"])

    @Test func manyHostsArePagedAndOpenedOnDemand() throws {
        let (good, bad) = (try LabServer(site.chain), try LabServer(try site.renewed(names: ["*.api.test"])))
        let endpoints = (0..<300).map {
            "{ host: h\($0).api.test, connect: [\"\(($0 == 299 ? bad : good).address)\"] }"
        }
        try site.configure(
            apps: "  - { name: shop, pins: [\(inline(site.pins, hosts: "\"*.api.test\""))] }",
            "endpoints: [\(endpoints.joined(separator: ", "))]")
        let daemon = try RunningDaemon(in: site.scratch)
        try daemon.waitFor(status: "critical")
        try site.scratch.useBrowser("large", daemon.url + "/")
        try site.scratch.useBrowser("wall", daemon.url + "/", "300")
        #expect(try daemon.get("/api/probe", "-d", "{}", "--oauth2-bearer", "any").body.contains("actions are off"))
    }
}

import Foundation
import Support
import System
import Testing

@testable import Samples

/// Stands in for alert services. It can be stopped and started on one port.
final class Receiver {
    let port = try! freePort()
    private let scratch: Scratch
    private var process: Running?

    init(in scratch: Scratch, smtpPort: Int? = nil) throws {
        self.scratch = scratch
        try start(smtpPort: smtpPort)
    }

    var url: String { "http://127.0.0.1:\(port)" }

    func start(smtpPort: Int? = nil) throws {
        let script = repository.joining("Tests/EndToEnd/Peers/receiver.py")
        process = try scratch.serve(
            ["/usr/bin/python3", script, "\(port)"] + (smtpPort.map { ["\($0)"] } ?? []), port: port)
    }

    func stop() { process = nil }

    func reply(to name: String, with json: String) throws {
        try Files.makeFolder(scratch["replies"])
        try Files.write(Array(json.utf8), to: scratch["replies/" + name.replacing("/", with: "_")])
    }

    func requests(_ path: String) -> [Tree] {
        ((try? scratch.read("received.jsonl")) ?? "").lines.map(Tree.init(parsing:)).filter {
            $0["path"].text.prefix { $0 != "?" } == path
        }
    }

    /// Each webhook message that was taken, as its type and the codes in it.
    func alerts(_ path: String = "/hook") -> [String] {
        requests(path).filter { $0["status"] == 200 }.map {
            ([$0["json"]["type"].text] + $0["json"]["data"]["findings"].list.texts("code").distinct).joined(
                separator: " ")
        }
    }
}

/// `pinwatch daemon` on the scratch folder's config.
struct RunningDaemon {
    let scratch: Scratch
    let port: Int
    let process: Running

    init(in scratch: Scratch, port: Int? = nil, _ flags: String..., environment: [String: String] = [:]) throws {
        (self.scratch, self.port) = (scratch, try port ?? freePort())
        process = try scratch.serve(
            [pinwatchPath, "daemon", "--listen", "127.0.0.1:\(self.port)"] + flags, port: self.port,
            environment: environment)
    }

    var url: String { "http://127.0.0.1:\(port)" }
    var status: Finished { Finished(code: 0, out: (try? get("/api/status").body) ?? "", err: "") }

    func get(_ path: String, _ flags: String...) throws -> (status: Int, body: String) {
        try scratch.fetch(url + path, flags)
    }

    func waitFor(status wanted: Tree, sourceLocation: SourceLocation = #_sourceLocation) throws {
        try eventually("the status is \(wanted): \(process.err)", sourceLocation: sourceLocation) {
            status.json["status"] == wanted
        }
    }

    /// Lets `count` more probes finish.
    func waitForProbes(_ count: Int) throws {
        func done() throws -> Int {
            Int(try get("/metrics").body.firstMatch(of: /\npinwatch_probes_total (\d+)/)?.1 ?? "") ?? 0
        }
        let goal = try done() + count
        try eventually("\(count) more probes") { try done() >= goal }
    }
}

extension Scratch {
    func fetch(_ url: String, _ flags: [String] = []) throws -> (status: Int, body: String) {
        let result = try run(["curl", "-sg", "-w", "%{stderr}%{http_code}", url] + flags)
        return (Int(result.err) ?? 0, result.out)
    }

    /// The page as real Chromium has built it, without its script and data.
    func browse(_ url: String) throws -> String {
        let flags = [
            "--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        ]
        let page = try run(
            ["chromium"] + flags + ["--user-data-dir=\(self["browser"])", "--dump-dom", url],
            environment: ["HOME": path]
        ).out
        return String(try #require(page.firstMatch(of: /(?s)<body.*<\/footer>/)).0)
    }
}

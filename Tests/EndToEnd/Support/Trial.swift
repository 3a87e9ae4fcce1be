import Lab
import Model
import Support
import System
import Testing

@testable import Samples

/// One served chain, trust store and set of pins, put to pinwatch as each client and to real curl and OkHttp.
struct Trial {
    struct Entry {
        var domain = "d.test"
        var subdomains = false
        var leaf: [any CustomStringConvertible] = []
        var ca: [any CustomStringConvertible] = []

        var all: [any CustomStringConvertible] { leaf + ca }
        var okHttpPattern: String { subdomains ? "*." + domain : domain }
    }

    let served: [LabCertificate]
    let trusted: [LabCertificate]
    let entries: [Entry]
    var host = "d.test"

    static let reply = "HTTP/1.1 204 No Content\r\nConnection: close\r\n\r\n"
    private var curlList: String {
        "sha256//" + entries.flatMap(\.all).map(\.description).joined(separator: ";sha256//")
    }

    /// pinwatch's answers for Android, ATS, TrustKit, OkHttp and curl, in the words of `word(for:)`.
    func pinwatch(at server: LabServer) throws -> [String] {
        let scratch = try Scratch()
        try scratch.write("roots.pem", trusted.pem)
        let android = entries.map { AppFiles.androidDomain($0.domain, $0.all, subdomains: $0.subdomains) }
        let ats = entries.map {
            AppFiles.atsDomain(
                $0.domain, leaf: $0.leaf.isEmpty && !$0.ca.isEmpty ? nil : $0.leaf, ca: $0.ca.isEmpty ? nil : $0.ca,
                subdomains: $0.subdomains)
        }
        let trustKit = entries.map {
            AppFiles.trustKitDomain($0.domain, $0.all.isEmpty ? [] : $0.all + [strayPin(9)], subdomains: $0.subdomains)
        }
        try scratch.write("android.xml", AppFiles.android(android.joined()))
        try scratch.write("ats.plist", AppFiles.ats(ats.joined()))
        try scratch.write("trustkit.plist", AppFiles.trustKit(trustKit.joined()))
        let okHttp = entries.map {
            inline($0.all.map { "sha256/\($0)" }, hosts: "\"\($0.okHttpPattern)\"", "client: okhttp")
        }
        try scratch.write(
            "pinwatch.yaml",
            """
            ca_files: [roots.pem]
            apps:
              - { name: android, pins: android.xml }
              - { name: ats, pins: ats.plist }
              - { name: trustkit, pins: trustkit.plist }
              - { name: okhttp, pins: [\(okHttp.joined(separator: ", "))] }
              - { name: curl, pins: [\(inline([curlList], hosts: host, "client: curl"))] }
            """)
        let result = try scratch.json("check \(host) --connect \(server.address)")
        try #require(result.verdicts.count == 5, "\(result.err)")
        return result.verdicts.map(Trial.word(for:))
    }

    /// `connects`, `unpinned`, `refused` (by the pins), `chain` (before them), `crash` or `unknown`.
    private static func word(for verdict: Tree) -> String {
        if verdict["outcome"] == "connects" { return verdict["pinned"] == true ? "connects" : "unpinned" }
        if verdict["outcome"] == "unknown" { return "unknown" }
        return ["pin-mismatch": "refused", "unsupported-key": "refused", "app-crashes": "crash"][verdict["reason"].text]
            ?? "chain"
    }

    func curl(at server: LabServer) throws -> String {
        let scratch = try Scratch()
        try scratch.write("roots.pem", trusted.pem)
        let result = try scratch.run([
            "curl", "-sS", "--cacert", "roots.pem", "--capath", scratch.path, "--pinnedpubkey", curlList,
            "--connect-to", "::\(server.address)", "https://\(host)/",
        ])
        return [0: "connects", 60: "chain", 90: "refused"][result.code] ?? result.err
    }

    /// One JVM answers for all the trials.
    static func okHttp(_ trials: [Trial], at servers: [LabServer]) throws -> [String] {
        let scratch = try Scratch()
        let lines = try trials.indices.map { index in
            let trial = trials[index]
            try scratch.write("\(index).pem", trial.trusted.pem)
            let pins = trial.entries.flatMap { entry in entry.all.map { " \(entry.okHttpPattern) sha256/\($0)" } }
            return "\(index).pem \(trial.host) \(servers[index].address.port)\(pins.joined())\n"
        }
        let jars = "/usr/share/java/okhttp.jar:/usr/share/java/okio.jar"
        let peer = repository.joining("Tests/EndToEnd/Peers/OkHttpPeer.java")
        let result = try scratch.run(["java", "-cp", jars, peer], input: lines.joined())
        try #require(result.code == 0, "\(result.err)")
        return result.out.split(separator: "\n").map(String.init)
    }
}

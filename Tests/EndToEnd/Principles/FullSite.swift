import Foundation
import Lab
import Support
import Testing

@testable import Samples

/// A sound set-up that uses every kind of input and every kind of peer. A new kind belongs here.
final class FullSite {
    /// What can be asked of it. Each exits 0 while it is sound.
    enum Question: String, CaseIterable {
        case check = "check --notify"
        case report = "report --output report.html"
        case gate = "gate --chain next.pem --replaces site.pem"
        case hook = "hook --chain next.pem --key next.key --install-to trial"
        case rotate = "rotate api.test"
        case renewal, forecast, lint, ct
        case alerts = "alerts test"
    }

    let site = try! Site()
    let receiver: Receiver
    let port = try! freePort()
    var server: LabServer?
    var environment: [String: String] = [:]
    var scratch: Scratch { site.scratch }

    init() throws {
        receiver = try Receiver(in: site.scratch)
        server = try LabServer(site.chain, port: port)
        try writeApps()
        try site.certbot(versions: [site.chain])
        try scratch.write("letsencrypt/cli.ini", "reuse-key = true\ndeploy-hook = pinwatch hook\n")
        environment["XDG_CONFIG_HOME"] = scratch.path
        try scratch.write("next", chain: try site.renewed(key: site.backup))
        try scratch.write("url", receiver.url + "/hook")
        try receiver.reply(to: "v1/issuances", with: #"{"body": []}"#)
        try scratch.shell(
            "cp next.key backup.key; cp next.key planned.key; cp roots.pem old-roots.pem; mkdir tls; cp site.pem tls/fullchain.pem; cp site.key tls/privkey.pem"
        )
        try scratch.write("signing.pub", try scratch.pinwatch("pinset keygen --output signing.key").out)
        try scratch.write(
            "pinwatch.yaml",
            """
            ca_files: [roots.pem]
            state: state.db
            interval: 1s
            releases_from: fleet.json
            alerts: [{ type: webhook, url_file: url }]
            ct: [{ type: certspotter, url: "\(receiver.url)" }]
            endpoints:
              - { host: api.test, connect: "127.0.0.1:\(port)", renewal: le/renewal/api.test.conf, install_to: tls, 
                  backup_keys: [backup.key], next_key: planned.key }
            apps:
              - { name: code, pins: code }
              - { name: package, pins: Shop.ipa, ca_files: [old-roots.pem] }
              - { name: ios, pins: Info.plist, remote: { url: "\(receiver.url)/set", public_key: signing.pub } }
              - { name: android, adoption: users.csv, devices: systems.csv, releases_from: "saved/*.json", releases: [{ version: 2, pins: config.xml }] }

            """)
        try scratch.write("pins.yaml", JSON(["api.test": site.pins]).compact)
        try scratch.pinwatch("pinset sign pins.yaml --key signing.key --output set.json")
        try receiver.reply(to: "set", with: JSON(["body": try scratch.read("set.json")]).compact)
    }

    private func writeApps() throws {
        let plist = AppFiles.ats(AppFiles.atsDomain("api.test", leaf: site.pins))
        let adds = site.pins.map { "    .add(\"api.test\", \"sha256/\($0)\")\n" }.joined()
        try scratch.write("Info.plist", plist)
        try scratch.write("Payload/Shop.app/Info.plist", plist)
        try scratch.write("config.xml", AppFiles.android(AppFiles.androidDomain("api.test", site.pins)))
        try scratch.write("code/Net.kt", "val pinner = CertificatePinner.Builder()\n\(adds)    .build()\n")
        try scratch.write("users.csv", "version,users\n2,900\n1,100\n")
        try scratch.write("systems.csv", "version,users\nAndroid 14,900\n")
        try scratch.write("till.yaml", "apps: [{ name: till, pins: Info.plist }]")
        try scratch.shell(
            """
            zip -qr Shop.ipa Payload; mkdir saved
            \(pinwatchPath) inspect config.xml --release 1 --save saved/1.json; \(pinwatchPath) inspect --config till.yaml --save fleet.json
            """)
    }

    /// Bound by file modes, so that a file can be closed. The hook gets a folder that holds the pair in use.
    func ask(_ question: Question, _ flags: String = "") throws -> Finished {
        if question == .hook {
            try scratch.shell(
                "rm -rf trial; mkdir trial; cp site.pem trial/fullchain.pem; cp site.key trial/privkey.pem")
        }
        return try scratch.withoutPrivilege(question.rawValue + flags, environment: environment)
    }

    /// Locks every release out, holds a renewal back, and leaves the backup key unpinned. All of that is told.
    func openProblems() throws {
        let stray = try site.renewed()
        try site.certbot(versions: [site.chain, try site.renewed()])
        try server?.serve(stray)
        try scratch.write("backup.key", try LabKey().pem)
        let problems = try ask(.check, " --format json").problems
        try #require(
            problems.isSuperset(of: [
                "critical lockout", "critical renewal-blocked", "warning renewal-will-rekey",
                "warning backup-not-pinned",
            ]))
        toldProblems = ids(in: "firing")
    }

    private var toldProblems: Set<String> = []

    /// The problems of `openProblems` that have been resolved, though nothing was mended.
    var falselyResolved: Set<String> { toldProblems.intersection(ids(in: "resolved")) }

    private func ids(in type: Tree) -> Set<String> {
        let findings = receiver.requests("/hook").map { $0["json"] }.filter { $0["type"] == type }.flatMap {
            $0["data"]["findings"].list
        }
        return Set(findings.filter { $0["code"] != "test-alert" }.map { "\($0["code"].text) \($0["id"].text)" })
    }
}

import Foundation
import Support
import System
import Testing

@testable import Samples

/// Hosts that version 0.2.0 guarded, by pointing nginx at an install folder. The journals in `Stored` are what commit
/// ba8434d wrote on an `UnguardedHost`, with names like `@ROOT@` for what differs from run to run.
struct UpgradedHostTests {
    func recorded(_ client: UnguardedHost.Client) throws -> UnguardedHost {
        let host = try UnguardedHost(client, client == .certbot ? .installer : .nginx)
        let account = (try? host.scratch.read(UnguardedHost.conf))?.firstMatch(of: /account = (\w+)/)?.1 ?? ""
        let values = [
            "ROOT": host.scratch.path, "CA": host.directory, "PORT": "\(host.port)", "PROGRAM": pinwatchPath,
            "ACCOUNT": String(account),
        ]
        func filled(_ text: String) -> String { text.replacing(/@([A-Z]+)@/) { values[String($0.1)] ?? "" } }
        func decoded(_ text: String) -> String { String(decoding: Data(base64Encoded: text) ?? Data(), as: UTF8.self) }
        let stored = try Files.read(repository.joining("Tests/EndToEnd/Stored/journal-0.2.0-\(client).json")).text()
        let journal = filled(stored).replacing(/"_0": "(\S+)"/) {
            "\"_0\": \"\(Data(filled(decoded(String($0.1))).utf8).base64EncodedString())\""
        }.replacing("\"user\": 0", with: "\"user\": \(getuid())").replacing(
            "\"group\": 0", with: "\"group\": \(getgid())")
        try host.succeed(
            "hook --chain \(host.files.chain) --key \(host.files.key) --install-to \(host.scratch["etc/pinwatch/tls/api.test"])"
        )
        for state in Tree(parsing: journal)["steps"].list.map({ $0["after"][0] }) {
            try host.scratch.write(state["path"].text, decoded(state["content"]["bytes"]["_0"].text))
            if state["access"]["mode"] == 0o755 { try host.shell("chmod 755 \(state["path"].text)") }
        }
        try host.shell("mkdir -p var/lib/pinwatch; mkdir -m 700 var/lib/pinwatch/actions")
        try host.scratch.write("var/lib/pinwatch/actions/000001-guard/journal.json", journal)
        try host.reload()
        return host
    }

    @Test(arguments: [UnguardedHost.Client.certbot, .lego, .dehydrated])
    func itKeepsRenewingAndCanBeUndone(client: UnguardedHost.Client) throws {
        let host = try recorded(client)
        #expect(try host.json("check").problems == [])
        let first = try host.clientsLeaf()
        #expect(try host.renew().code == 0)
        #expect(try host.clientsLeaf() != first)
        try host.waitUntilServing(host.pins[0])

        try host.turnKeyReuseOff()
        try host.renew()
        try host.waitUntilServing(host.pins[0])
        #expect(try host.json("check").problems == ["critical renewal-blocked"])

        try host.succeed("guard --undo")
        #expect(try host.scratch.read("etc/nginx/sites-available/api").contains(host.files.key))
        #expect(!Files.exists(host.scratch["etc/pinwatch/tls"]))
        #expect(try host.canRestart())
        try host.waitUntilServing(host.pins[0])
        #expect(try host.renew().code == 0)
    }

    @Test func undoMendsAnEditedLineAndRefusesWhileANewOneNeedsTheFolder() throws {
        let host = try recorded(.certbot)
        let site = "etc/nginx/sites-available/api"
        let trusted = "ssl_trusted_certificate \(host.scratch["etc/pinwatch/tls/api.test/current/fullchain.pem"]);"
        try host.shell("sed -i 's|privkey.pem\";|& # ours too\\n\(trusted)|' \(site)")
        let refused = try host.pinwatch("guard --undo")
        #expect(refused.code == 3)
        #expect(refused.err.contains("api:6: this line has been changed since"), "\(refused.err)")
        #expect(try host.canRestart())

        try host.shell("sed -i /ssl_trusted/d \(site); echo '# later' >>\(UnguardedHost.conf)")
        try host.succeed("guard --undo")
        #expect(try host.scratch.read(UnguardedHost.conf).lines.contains("installer = nginx"))
        #expect(try host.scratch.read(site).contains("\(host.files.key)\"; # ours too"))
    }

    @Test func theNewGuardCanBePutOnTopAndBothUndone() throws {
        let host = try recorded(.lego)
        try host.succeed("guard --apply")
        #expect(try host.renew().code == 0)
        try host.waitUntilServing(host.pins[0])
        try host.succeed("guard --undo")
        #expect(try host.scratch.read("etc/cron.d/lego").hasSuffix("-d api.test renew\n"))
        #expect(try host.canRestart())
    }
}

import Foundation
import Lab
import Model
import Support
import System
import Testing

@testable import Samples

/// Servers that start TLS late, with `openssl s_client -starttls` as the reference.
struct StartTLSTests {
    static let stream =
        "<?xml version='1.0'?><stream:stream xmlns='jabber:client' xmlns:stream='http://etherx.jabber.org/streams' version='1.0'>"
    static let offer =
        "<stream:features><starttls xmlns='urn:ietf:params:xml:ns:xmpp-tls'><required/></starttls></stream:features>"

    let site = try! Site()
    var scratch: Scratch { site.scratch }

    func check(_ scheme: String, port: Int, _ flags: String = "") throws -> Finished {
        try scratch.json(
            "check \(scheme)://api.test --pin \(site.leaf.pin) --ca-file roots.pem --connect 127.0.0.1:\(port) \(flags)"
        )
    }

    func expectAgreement(_ scheme: String, port: Int) throws {
        let seen = try scratch.shell(
            "(openssl s_client -starttls \(scheme) -name api.test -connect 127.0.0.1:\(port) </dev/null || :) | openssl x509 -pubkey -noout | openssl pkey -pubin -outform der | openssl sha256 -binary | base64"
        )
        let result = try check(scheme, port: port)
        #expect(result.json["observations"].list.map { $0["chain"][0]["pin"].text } == [seen.trimmed])
        #expect(result.code == 0)
    }

    /// Sends each line of `script` and reads one command after it, and then is a TLS server. TAG stands for the last command's first word.
    func scripted(_ script: [String], endsInTLS: Bool = true) throws -> Listener {
        let tls = try LabServer(site.chain)
        return try Listener { client in
            var command = [UInt8](repeating: 0, count: 4096)
            for (index, line) in script.enumerated() {
                let tag = String(decoding: command.prefix { $0 != UInt8(ascii: " ") }, as: UTF8.self)
                writeAll(Array(line.replacing("TAG", with: tag).utf8), to: client)
                if index == script.count - 1, endsInTLS { return relay(client, to: tls.address.port) }
                guard read(client, &command, command.count) > 0 else { return }
            }
        }
    }

    @Test(arguments: [true, false]) func postfix(hasTLS: Bool) throws {
        let port = try freePort()
        try scratch.write(
            "postfix/main.cf",
            """
            compatibility_level = 3.6
            myhostname = api.test
            queue_directory = \(scratch["queue"])
            data_directory = \(scratch["data"])
            inet_interfaces = 127.0.0.1
            inet_protocols = ipv4
            alias_maps =
            local_recipient_maps =
            smtpd_peername_lookup = no
            smtpd_tls_security_level = \(hasTLS ? "may" : "none")
            smtpd_tls_chain_files = \(scratch["site.key"]), \(scratch["site.pem"])

            """)
        try scratch.write(
            "postfix/master.cf",
            "127.0.0.1:\(port) inet n - n - - smtpd\ntlsmgr unix - - n - 1 tlsmgr\nproxymap unix - - n - - proxymap\n")
        // Postfix starts only as root.
        let start = """
            chmod 755 . && mkdir -p queue/pid queue/private queue/public data && chown postfix queue/private data
            MAIL_CONFIG=$PWD/postfix exec /usr/lib/postfix/sbin/master -d -e 120
            """
        let server = try scratch.serve((getuid() == 0 ? [] : ["sudo"]) + ["sh", "-c", start], port: port)
        defer { server.send(SIGTERM) }
        if hasTLS { return try expectAgreement("smtp", port: port) }
        #expect(
            try check("smtp", port: port).findings("unreachable").first?["message"].text.contains("does not offer TLS")
                == true)
    }

    @Test(arguments: [true, false]) func postgreSQL(hasTLS: Bool) throws {
        let port = try freePort()
        // PostgreSQL does not start as root.
        let user =
            getuid() == 0 ? "chown -R nobody . && exec setpriv --reuid nobody --regid nogroup --clear-groups" : "exec"
        try scratch.write(
            "start",
            """
            PATH=$(echo /usr/lib/postgresql/*/bin | tr ' ' :):$PATH
            initdb --no-sync data && chmod 600 site.key
            exec postgres -D data -h 127.0.0.1 -p \(port) -k '' -c ssl=\(hasTLS) -c ssl_cert_file=$PWD/site.pem -c ssl_key_file=$PWD/site.key
            """)
        let server = try scratch.serve(["sh", "-c", "\(user) sh start"], port: port)
        defer { server.send(SIGQUIT) }
        if hasTLS { return try expectAgreement("postgres", port: port) }
        #expect(
            try check("postgres", port: port).findings("unreachable").first?["message"].text.contains(
                "does not offer TLS") == true)
    }

    @Test(arguments: [
        ("imap", ["* OK ready\r\n", "* CAPABILITY IMAP4rev1 STARTTLS\r\nTAG OK done\r\n", "TAG OK begin\r\n"]),
        ("xmpp", ["", stream + offer, "<proceed xmlns='urn:ietf:params:xml:ns:xmpp-tls'/>"]),
    ])
    func aScriptedServer(scheme: String, script: [String]) throws {
        let server = try scripted(script)
        try expectAgreement(scheme, port: server.address.port)
    }

    @Test(arguments: [
        ("smtp", ["554 go away\r\n"], "answered \"554 go away\""),
        ("smtp", ["220 a\r\n", "250-a\r\n250 STARTTLS\r\n", "454 no TLS now\r\n"], "454 no TLS now"),
        ("smtp", ["220-a\r\n"], "timed out after 2 s waiting for the SMTP greeting"),
        ("smtp", [String(repeating: "220-a\r\n", count: 5000)], "over 16 KiB"),
        ("smtp", ["* OK\r\n"], "does not speak SMTP"),
        ("imap", ["* OK\r\n", "* CAPABILITY IMAP4rev1\r\nTAG OK\r\n"], "does not offer TLS"),
        ("imap", ["* OK\r\n"], "closed the connection"),
        ("xmpp", ["", stream + "<stream:features/>"], "does not offer TLS"),
        ("xmpp", ["", stream + "<stream:error><host-unknown/></stream:error></stream:stream>"], "host-unknown"),
        ("postgres", ["", "Sextra"], "does not speak PostgreSQL"),
    ])
    func aServerThatDoesNotStartTLSIsToldWithItsCause(scheme: String, script: [String], cause: String) throws {
        let server = try scripted(script, endsInTLS: false)
        let result = try check(scheme, port: server.address.port, cause.hasPrefix("timed") ? "--timeout 2" : "")
        #expect(result.findings("unreachable").first?["message"].text.contains(cause) == true, "\(result.out)")
    }

    @Test func theConfigAndOtherCommandsAndAProxyTakeIt() throws {
        let server = try scripted(["220-a\r\n220 b\r\n", "250-a\r\n250 starttls\r\n", "220 go\r\n"])
        #expect(
            try scratch.pinwatch("pin smtp://api.test --ca-file roots.pem --connect \(server.address)").out.contains(
                site.leaf.pin.base64))
        try site.configure("endpoints: [{ host: api.test, starttls: smtp }]")
        let proxy = try tunnel(to: server.address.port)
        let result = try scratch.json("check", environment: ["HTTPS_PROXY": "\(proxy.address)"])
        #expect(result.json["observations"].list.map { $0["port"] } == [25])
        #expect(result.outcomes == ["connects"])
    }

    /// Dovecot sends no alert for a type of certificate that it lacks. A server that has stopped answering looks the same,
    /// until it is sent a hello that it has taken before.
    @Test(arguments: [(5, 0), (Int.max, 1)]) func anIMAPServerThatHangsUpMustStillAnswer(again: Int, code: Int) throws {
        let script = ["* OK\r\n", "* CAPABILITY IMAP4rev1 STARTTLS\r\nTAG OK\r\n", "TAG OK\r\n"]
        let servers = [try scripted(script), try scripted(script, endsInTLS: false)]
        defer { withExtendedLifetime(servers) {} }
        let ports = servers.map(\.address.port)
        let count = Locked(0)
        let front = try Listener { client in
            let number = count.withLock { count in
                count += 1
                return count
            }
            relay(client, to: ports[number == 1 || number >= again ? 0 : 1])
        }
        // With a new state file, the first hello asks for ECDSA.
        #expect(try check("imap", port: front.address.port, "--state state.db").code == code)
    }
}

import Foundation
import Lab
import Support
import Testing

@testable import Samples

/// `renewal` names whatever it was not allowed to read.
struct ClosedFileTests {
    let site = try! Site()

    init() throws { try site.configure() }

    func renewal(_ paths: String, closing path: String) throws -> Finished {
        try site.scratch.shell("chmod 0 \(path); test -d \(path) || chmod 111 \(path)")
        defer { _ = try? site.scratch.shell("chmod 700 \(path)") }
        return try site.scratch.withoutPrivilege(
            "renewal \(paths) --format json", environment: ["PINWATCH_ROOT": site.scratch.path])
    }

    @Test(arguments: [
        ("le", "etc/letsencrypt/cli.ini"), ("le", "secret"), ("dh/config", "dh/certs"), ("dh/config", "dh/conf.d"),
        ("caddy", "caddy/certificates/second"),
    ])
    func aClientsOwnFilesAreAnError(given: String, closed: String) throws {
        try site.certbot(versions: [site.chain], "key_type = ecdsa\nreuse_key = True")
        let files = [
            "etc/letsencrypt/cli.ini": "quiet = true", "secret/cli.ini": "quiet = true",
            "etc/crontab": "0 0 * * * root certbot renew --config-dir le -c secret/cli.ini",
            "dh/config": "PRIVATE_KEY_RENEW=no\nCONFIG_D=dh/conf.d", "dh/conf.d/more.sh": "",
            "dh/certs/api.test/fullchain.pem": site.chain.pem,
            "caddy/certificates/first/api.test/api.test.crt": site.chain.pem,
            "caddy/certificates/second/api.test/api.test.crt": site.chain.pem,
        ]
        for (name, text) in files { try site.scratch.write(name, text) }
        let result = try renewal(given, closing: closed)
        #expect(result.code == 3 && result.err.contains(closed))
        #expect(result.err.hasSuffix(": cannot be read: permission denied\n"))
    }

    @Test(arguments: [
        "etc/cron.d/own", "var/spool/cron/crontabs", "le/renewal-hooks/deploy",
        "le/renewal-hooks/deploy/reload", "root/.config",
    ])
    func whatOnlyMayBearOnItIsNamed(closed: String) throws {
        try site.certbot(versions: [site.chain], "key_type = ecdsa\nreuse_key = True")
        try site.scratch.shell(
            "mkdir -p etc/cron.d var/spool/cron/crontabs le/renewal-hooks/deploy root/.config; touch \(closed) le/renewal-hooks/deploy/reload"
        )
        #expect(try renewal("le", closing: "site.key").findings("files-skipped").isEmpty)
        let result = try renewal("le", closing: closed)
        #expect(result.code == 0)
        #expect(result.findings("files-skipped").map { $0["message"].text.hasPrefix(site.scratch[closed]) } == [true])
    }

    @Test func caddysClosedStorageIsNamed() throws {
        try site.scratch.write("Caddyfile", "api.test {\n tls {\n  reuse_private_keys\n }\n}")
        try site.scratch.shell("mkdir -p var/lib/caddy")
        #expect(try renewal("Caddyfile", closing: "var/lib/caddy").findings("files-skipped").count == 1)
    }

    @Test func aClosedHomeIsOneError() throws {
        try site.scratch.shell("mkdir root")
        let result = try renewal("", closing: "root")
        #expect(result.code == 3 && result.err.lines.count == 2 && result.err.contains("/root: is closed to this user"))
    }

    @Test func aClosedScriptThatCronRunsIsNamed() throws {
        try site.certbot(versions: [site.chain], "key_type = ecdsa\nreuse_key = True")
        try site.scratch.write("etc/crontab", "0 0 * * * root sh /opt/renew\n")
        try site.scratch.write("opt/renew", "certbot renew --new-key\n")
        #expect(try renewal("le", closing: "opt/renew").findings("files-skipped").count == 1)
    }
}

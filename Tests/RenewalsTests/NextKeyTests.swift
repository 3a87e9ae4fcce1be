import Lab
import Model
import Renewals
import Support
import Testing

@testable import Samples

/// What each client's files say of the next key.
struct NextKeyTests {
    let site = try! Site()

    /// With no path, the lineage is looked for in the usual places.
    func verdict(_ path: String? = nil) throws -> String {
        let paths = path.map { [site.scratch[$0]] } ?? []
        let finder = LineageFinder(environment: ["PINWATCH_ROOT": site.scratch.path], paths: paths)
        let found = paths.isEmpty ? finder.usual() : finder.lineages(at: paths)
        try #require(found.errors == [])
        let lineage = try #require(found.lineages.first { $0.hostNames.contains("api.test") })
        guard lineage.failure == nil else { return "will-fail" }
        return switch lineage.nextKey {
        case .kept, .staged: "fine"
        case .fresh: "will-rekey"
        case .unknown: "unknown"
        }
    }

    @Test(arguments: [
        ("", "", "will-rekey"), ("reuse_key = True", "", "fine"), ("reuse_key = \"true\" # on", "", "fine"),
        ("reuse_key = yes", "", "will-fail"), ("reuse-key = True", "", "will-rekey"),
        ("[[webroot_map]]\nreuse_key = True", "", "will-fail"), ("", "reuse-key", "unknown"),
        ("", "reuse_key = true", "will-fail"),
        ("reuse_key = True", "reuse-key = False", "unknown"), ("reuse_key = True", "no-reuse-key = True", "will-rekey"),
        ("reuse_key = True", "new-key = true", "will-rekey"), ("reuse_key = True", "key-type = rsa", "will-fail"),
        ("reuse_key = True\nelliptic_curve = secp384r1", "", "will-fail"),
    ])
    func certbotsSettings(conf: String, ini: String, expected: String) throws {
        try site.certbot(versions: [site.chain], "key_type = ecdsa\n" + conf)
        try site.scratch.write("le/cli.ini", ini)
        #expect(try verdict("le") == expected)
    }

    @Test(arguments: [
        ("", "", "will-rekey"), ("PRIVATE_KEY_RENEW=YES", "", "fine"),
        ("PRIVATE_KEY_RENEW='no'", "PRIVATE_KEY_RENEW=yes", "will-rekey"),
        ("PRIVATE_KEY_RENEW=\"$(decide)\"", "", "unknown"), ("PRIVATE_KEY_ROLLOVER=yes", "", "fine"),
        ("if [ -f x ]; then\n  PRIVATE_KEY_RENEW=no\nfi", "", "unknown"),
        ("[ -f x ] && PRIVATE_KEY_RENEW=no", "", "unknown"),
        ("PRIVATE_KEY_RENEW=no\nCONFIG_D=$HERE/conf.d", "", "unknown"),
        ("PRIVATE_KEY_RENEW=no\ncase $1 in\n a|b) PRIVATE_KEY_RENEW=yes ;;\nesac", "", "unknown"),
        ("if true; then\n  A=1\nfi\nB=2; PRIVATE_KEY_RENEW=no", "", "fine"),
        ("PRIVATE_KEY_RENEW=no\n# old \\\nPRIVATE_KEY_RENEW=yes", "", "will-rekey"),
        ("PRIVATE_KEY_RENEW=no\nPRIVATE_KEY_RENEW=yes \\", "", "will-rekey"),
        ("keep() {\n  PRIVATE_KEY_RENEW=no\n}", "", "unknown"), ("keep(){ PRIVATE_KEY_RENEW=no; }", "", "unknown"),
        ("function log {\n  echo\n}\nPRIVATE_KEY_RENEW=no", "", "fine"),
        ("PRIVATE_KEY_RENEW=no\n. DIR/rekey", "", "will-rekey"), ("source DIR/keep", "", "fine"),
        ("PRIVATE_KEY_RENEW=no", "D=DIR\n. \"$D/rekey\"", "will-rekey"),
        ("PRIVATE_KEY_RENEW=no\n[ -f DIR/rekey ] && . DIR/rekey", "", "unknown"),
        ("PRIVATE_KEY_RENEW=no\n[ -f DIR/absent ] && . DIR/absent", "", "fine"),
        ("PRIVATE_KEY_RENEW=no\n. DIR/absent", "", "unknown"), ("PRIVATE_KEY_RENEW=no\n. ./keep", "", "unknown"),
        ("PRIVATE_KEY_RENEW=no\neval \"$MORE\"", "", "unknown"), (". $HOME/tokens\nPRIVATE_KEY_RENEW=no", "", "fine"),
        ("PRIVATE_KEY_RENEW=no\n. DIR/config\n. DIR/config", "", "unknown"),
        ("PRIVATE_KEY_RENEW=no\nif true; then\n PRIVATE_KEY_RENEW=$(cat choice)\nfi", "", "unknown"),
        ("PRIVATE_KEY_RENEW=no\ncase $(hostname) in a) PRIVATE_KEY_RENEW=yes ;; esac", "", "unknown"),
        ("PRIVATE_KEY_RENEW=no\ncase $1 in\n (a) PRIVATE_KEY_RENEW=yes ;;\nesac", "", "unknown"),
        ("PRIVATE_KEY_RENEW=no\nif ! . DIR/rekey; then exit; fi", "", "unknown"),
        ("PRIVATE_KEY_RENEW=no\nDOMAINS_D=$HERE/domains.d", "", "unknown"),
        ("PRIVATE_KEY_ROLLOVER=yes\n. $HOME/more\nPRIVATE_KEY_RENEW=yes", "", "unknown"),
    ])
    func dehydratedsSettings(shared: String, own: String, expected: String) throws {
        func placed(_ text: String) -> String { text.replacing("DIR", with: site.scratch["dh"]) }
        let files = [
            "config": "WELLKNOWN=/x\n" + placed(shared), "certs/api.test/config": placed(own),
            "certs/api.test/fullchain.pem": site.chain.pem, "certs/api.test/privkey.roll.pem": site.backup.pem,
            "certs/api.test/privkey.pem": site.leaf.key.pem, "keep": "PRIVATE_KEY_RENEW=no",
            "rekey": "PRIVATE_KEY_RENEW=yes",
        ]
        for (name, text) in files { try site.scratch.write("dh/" + name, text) }
        #expect(try verdict("dh") == expected && verdict("dh/config") == expected)
    }

    @Test(arguments: [
        ("api.test {\n respond hi\n}\nother.test {\n tls {\n  reuse_private_keys\n }\n}", "will-rekey"),
        (
            "{\n email a@example.com\n}\n(keep) {\n tls {\n  reuse_private_keys\n }\n}\nwww.test, https://api.test:443 {\n import keep\n}",
            "fine"
        ),
        ("api.test\nimport common/*", "unknown"),
    ])
    func caddyfiles(text: String, expected: String) throws {
        try site.scratch.write("Caddyfile", text)
        #expect(try verdict("Caddyfile") == expected)
    }

    @Test(arguments: [
        ("certbot renew --deploy-hook $HOOK", "fine"), ("sh -c 'certbot renew --new-key'", "will-rekey"),
        ("/opt/renew.sh", "will-rekey"), ("certbot renew -q $FLAGS", "unknown"),
        ("certbot renew -c /opt/own.ini", "will-rekey"),
    ])
    func aScheduledCommandIsFollowedToItsFlags(command: String, expected: String) throws {
        try site.certbot(versions: [site.chain], "key_type = ecdsa\nreuse_key = True")
        try site.scratch.move("le", to: "etc/letsencrypt")
        try site.scratch.write("etc/cron.d/own", "0 3 * * * root \(command)\n")
        try site.scratch.write("opt/renew.sh", "#!/bin/sh\ncertbot renew --new-key\n")
        try site.scratch.write("opt/own.ini", "new-key = true\n")
        #expect(try verdict() == expected)
    }

    @Test(arguments: [
        ("certbot renew", "fine"), ("certbot certonly -d www.test", "fine"),
        ("certbot certonly -d api.test --reuse-key", "fine"),
        ("certbot certonly -dAPI.test", "will-rekey"),
        ("certbot --nginx --cert-name api.test -d www.test", "will-rekey"),
        ("letsencrypt renew --new-k", "will-rekey"), ("certbot certonly -d $NAME", "unknown"),
    ])
    func certbotsScheduledCommandCanOverrideItsConf(command: String, expected: String) throws {
        try site.certbot(versions: [site.chain], "key_type = ecdsa\nreuse_key = True")
        try site.scratch.write("etc/cron.d/tls", "0 3 * * * root \(command)\n")
        try site.scratch.move("le", to: "etc/letsencrypt")
        #expect(try verdict() == expected)
    }

    @Test(arguments: ["/usr/bin/snap run certbot.renew", "cat <<END\ncertbot renew --reuse-key\nEND"])
    func oneCommandThatShowsNoReuseLeavesItOpen(command: String) throws {
        try site.certbot(versions: [site.chain])
        try site.scratch.write("etc/cron.d/tls", "0 3 * * * root certbot renew --reuse-key\n")
        try site.scratch.write("etc/cron.daily/other", command + "\n")
        try site.scratch.move("le", to: "etc/letsencrypt")
        #expect(try verdict() == "unknown")
    }

    @Test func certbotComparesAReusedKeyWithItsDefaults() throws {
        let key = try LabKey(.ec(curve: "P-384"))
        try site.certbot(versions: [try site.renewed(key: key)], "key_type = ecdsa\nreuse_key = True")
        #expect(try verdict("le") == "will-fail")
    }

    @Test func acmeShIsFoundWhereItsAccountSays() throws {
        try site.acmeSh(site.chain, "Le_ForceNewDomainKey='1'")
        try site.scratch.write("root/.acme.sh/account.conf", "CERT_HOME='\(site.scratch["acme"])'\n")
        #expect(try verdict() == "will-rekey")
    }

    @Test(arguments: [
        [
            "etc/apache2/md/md_store.json": "{}",
            "etc/apache2/md/domains/api.test/md.json": #"{"domains": ["api.test"]}"#,
        ],
        [
            "etc/nginx/nginx.conf": "http { acme_issuer a { uri https://ca.test; } include sites/*; }",
            "etc/nginx/sites/api": "server { server_name api.test; acme_certificate a; }",
        ],
        ["etc/caddy/Caddyfile": "import sites/*\n", "etc/caddy/sites/api": "{$DOMAIN:api.test} {\n}\n"],
    ])
    func aServersOwnClientMakesANewKey(files: [String: String]) throws {
        for (name, text) in files { try site.scratch.write(name, text) }
        #expect(try verdict() == "will-rekey")
    }

    @Test(arguments: [
        ("", "", ["lets-encrypt"]), ("email a@a.test", "", ["lets-encrypt", "zerossl"]),
        ("", "tls a@a.test", ["lets-encrypt", "zerossl"]),
        ("email a@a.test\nacme_ca https://dv.acme-v02.api.pki.goog/directory", "", ["google"]),
        ("email a@a.test", "tls internal", []),
    ])
    func caddysIssuers(options: String, own: String, expected: [String]) throws {
        try site.scratch.write("Caddyfile", "{\n\(options)\n}\napi.test {\n\(own)\n}\n")
        let found = LineageFinder(environment: ["PINWATCH_ROOT": site.scratch.path], paths: []).lineages(at: [
            site.scratch["Caddyfile"]
        ])
        let ordering = try #require(found.lineages.first).ordering
        #expect(
            (ordering.fallbacks + [ordering.onlyDirectory].compactMap(\.self)).map { ACMEDirectory($0).authorityID }
                == expected)
    }

    @Test(arguments: [
        ("(site) {\n {args[0]} {\n  tls {\n   reuse_private_keys\n  }\n }\n}\nimport site api.test", "fine"),
        ("(site) {\n api.test {\n  {block}\n }\n}\nimport site {\n tls {\n  reuse_private_keys\n }\n}", "fine"),
        ("(t) {\n respond hi\n}\napi.test {\n import t {\n  tls {\n   reuse_private_keys\n  }\n }\n}", "will-rekey"),
        ("(t) {\n {blocks.a}\n}\napi.test {\n import t {\n  a {\n   reuse_private_keys\n  }\n }\n}", "unknown"),
        ("(a) {\n tls {\n  reuse_private_keys\n }\n}\n(b) {\n import a\n}\napi.test {\n import b\n}", "fine"),
        ("import \"sites/*\" api.test", "will-rekey"),
    ])
    func importsAreFilledInAsCaddyDoes(text: String, expected: String) throws {
        try site.scratch.write("sites/one", "{args.0} {\n}\n")
        try site.scratch.write("Caddyfile", text)
        #expect(try verdict("Caddyfile") == expected)
    }

    @Test(arguments: [
        ("import site {\n}", "may hold sites"), ("(a) {\n import a\n}\nimport a", "circle"),
        (
            (1...7).map { "(s\($0)) {\n" + String(repeating: "import s\($0 + 1)\n", count: 20) + "}\n" }.joined()
                + "(s8) {\n}\nimport s1", "limit"
        ),
    ])
    func anImportThatCannotBeFollowedIsAnError(text: String, cause: String) throws {
        try site.scratch.write("Caddyfile", text)
        let finder = LineageFinder(environment: ["PINWATCH_ROOT": site.scratch.path], paths: [])
        #expect(finder.lineages(at: [site.scratch["Caddyfile"]]).errors.map { $0.cause.contains(cause) } == [true])
    }
}

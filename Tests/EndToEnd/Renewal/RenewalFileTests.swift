import Channels
import Foundation
import Lab
import Model
import Support
import Testing

struct RenewalFileTests {
    let site = try! Site()

    init() throws { try site.configure() }

    /// The code of the one problem, without its "renewal-", or "fine".
    func verdict(_ paths: String, input: String = "") throws -> String {
        let result = try site.scratch.json(
            "renewal \(paths)", environment: ["PINWATCH_ROOT": site.scratch.path], input: input)
        try #require(result.code != 3, "\(result.err)")
        return result.code == 0
            ? "fine"
            : result.problems.map { $0.split(separator: " ")[1].replacing("renewal-", with: "") }.joined(separator: " ")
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

    @Test func certbotIsFoundInItsUsualPlaceWithTheFlagsOfItsTimer() throws {
        try site.certbot(versions: [site.chain])
        try site.scratch.shell("mkdir etc && mv le etc/letsencrypt")
        #expect(try verdict("") == "will-rekey")
        try site.scratch.write(
            "etc/cron.d/certbot", "0 */12 * * * root test -x /usr/bin/certbot && certbot -q renew --reuse-key\n")
        #expect(try verdict("") == "fine")
    }

    @Test(arguments: [
        ("etc/cron.d/certbot", "rm -r run", "fine"), ("etc/cron.d/certbot", "true", "unknown"),
        ("etc/cron.d/own", "true", "unknown"), ("etc/cron.d/own", "rm -r run", "unknown"),
        ("etc/cron.d/own", "rm etc/systemd/system/*/certbot.timer", "fine"),
        ("etc/cron.d/own", "echo reuse-key >etc/letsencrypt/cli.ini", "fine"),
        ("etc/cron.d/own", "echo reuse_key = True >>etc/letsencrypt/renewal/api.test.conf", "fine"),
        ("etc/systemd/system/certbot.service.d/override.conf", "true", "fine"),
    ])
    func everyCertbotCommandThatRunsMustKeepTheKey(fileWithReuse: String, change: String, expected: String) throws {
        try site.certbot(versions: [site.chain])
        try site.scratch.write("etc/cron.d/certbot", "0 */12 * * * root certbot -q renew\n")
        try site.scratch.write("lib/systemd/system/certbot.service", "ExecStart=/usr/bin/certbot -q renew\n")
        try site.scratch.write("etc/systemd/system/timers.target.wants/certbot.timer", "")
        try site.scratch.write(fileWithReuse, "/usr/bin/certbot renew --reuse-key\n")
        try site.scratch.shell("mv le etc/letsencrypt; mkdir -p run/systemd/system; \(change)")
        #expect(try verdict("") == expected)
    }

    @Test(arguments: [("", "unknown"), ("-c one.ini", "fine"), ("-c two.ini", "fine"), ("--reuse-key", "fine")])
    func anIniKeepsTheKeyOnlyForTheCommandsThatNameIt(flags: String, expected: String) throws {
        try site.certbot(versions: [site.chain])
        for name in ["one.ini", "two.ini"] { try site.scratch.write(name, "reuse-key = true") }
        try site.scratch.write(
            "etc/cron.d/own",
            ["-c one.ini", flags].map { "0 0 * * * root certbot renew --config-dir le \($0)\n" }.joined())
        #expect(try verdict("le") == expected)
        try site.scratch.write("le/cli.ini", "reuse-key = true")
        #expect(try verdict("le") == expected)
        try site.scratch.write("etc/letsencrypt/cli.ini", "reuse-key = true")
        #expect(try verdict("le") == "fine")
    }

    @Test func reuseOfAKeyThatNobodyPinsIsNoComfort() throws {
        try site.certbot(versions: [site.chain, try site.renewed()], "key_type = ecdsa\nreuse_key = True")
        let result = try site.scratch.json("renewal le/live/api.test")
        let finding = result.findings("renewal-will-rekey")[0]
        #expect(finding["fix"].text.contains("le/archive/api.test/privkey1.pem"))
        #expect(
            try site.scratch.shell(finding.command + " --dry-run", environment: onPath).contains(site.leaf.pin.base64))
        #expect(result.json["renewals"][0]["evidence"] == "Of the last 1 renewal, 1 changed the key.")
    }

    @Test func aNewKeyIsFineUnderCAPins() throws {
        try site.certbot(versions: [site.chain])
        try site.configure(apps: "  - { name: shop, pins: [\(inline([site.root.pin, strayPin()], "level: any"))] }")
        #expect(try verdict("le") == "fine")
    }

    @Test func anInstallerOrAServerOnTheLiveFilesBypassesTheHook() throws {
        try site.scratch.shell("mkdir tls && cp site.pem tls/fullchain.pem && cp site.key tls/privkey.pem")
        let conf = "key_type = ecdsa\nreuse_key = True\nrenew_hook = pinwatch hook --install-to \(site.scratch["tls"])"
        try site.certbot(versions: [site.chain], conf + "\ninstaller = nginx")
        #expect(try verdict("le") == "hook-ineffective")
        try site.certbot(versions: [site.chain], conf)
        #expect(try verdict("le") == "fine")
        try site.scratch.write(
            "etc/nginx/conf.d/api.conf", "ssl_certificate \(site.scratch["le/live/api.test/fullchain.pem"]);\n")
        #expect(try verdict("le") == "hook-ineffective")
        try site.scratch.shell("mv etc/nginx/conf.d etc/nginx/snippets")
        #expect(try verdict("le") == "fine")
        try site.scratch.write("etc/nginx/nginx.conf", "http { server { include snippets/api.conf; } }\n")
        #expect(try verdict("le") == "hook-ineffective")
    }

    @Test func acmeShIsJudgedByItsComingKey() throws {
        try site.acmeSh(site.chain, "")
        try site.scratch.write("acme/api.test_ecc/api.test.key.next", try LabKey().pem)
        #expect(try verdict("acme") == "fine")
        try site.acmeSh(site.chain, "Le_ForceNewDomainKey='1'")
        #expect(try verdict("acme") == "will-rekey")
        let fix = try site.scratch.json("renewal acme").findings("renewal-will-rekey")[0].command
        try site.scratch.write("acme/api.test_ecc/api.test.key.next", site.backup.pem)
        #expect(try verdict("acme") == "fine")
        try site.scratch.shell("rm acme/*/*.next; \(fix)")
        #expect(try verdict("acme") == "fine")
    }

    @Test func legoTellsOnlyThroughItsCommandOrConfig() throws {
        try site.scratch.write(".lego/certificates/api.test.crt", site.chain.pem)
        try site.scratch.write(".lego/certificates/api.test.key", site.leaf.key.pem)
        #expect(try verdict(".lego") == "unknown")
        for (flag, expected) in [("", "will-rekey"), ("--reuse-key", "fine"), ("$FLAGS", "unknown")] {
            try site.scratch.write(
                "lego.service", "[Service]\nExecStart=/usr/bin/lego -d api.test \\\n  renew \(flag)\n")
            #expect(try verdict(".lego lego.service") == expected)
        }
        try site.scratch.write(".lego.yml", "certificates:\n  api.test:\n    renew: { reuseKey: true }\n")
        #expect(try verdict(".lego.yml") == "fine")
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

    @Test func dehydratedsFolderMustBeKnownWithoutRunningItsConfig() throws {
        try site.scratch.write("config", "# ours\nBASEDIR=$SCRIPTDIR\n")
        #expect(
            try site.scratch.pinwatch("renewal config").err.hasPrefix(
                "pinwatch: config:2: the certificates' folder is decided"))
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

    @Test func caddysJSONAndStorageAreJoined() throws {
        try site.scratch.write(
            "caddy.json",
            #"{"apps": {"tls": {"automation": {"policies": [{"subjects": ["api.test"], "reuse_private_keys": true}]}}}}"#
        )
        let stored = try site.renewed()
        try site.scratch.write("data/certificates/ca/api.test/api.test.crt", stored.pem)
        try site.scratch.write("data/certificates/ca/api.test/api.test.key", stored[0].key.pem)
        #expect(
            try ["caddy.json", "data", "caddy.json data"].map { try verdict($0) } == ["fine", "unknown", "will-rekey"])
    }

    @Test(arguments: [
        ("Caddyfile", "api.test {\n}", 1.0 / 3),
        ("Caddyfile", "{\n renewal_window_ratio 0.5\n}\napi.test {\n}", 0.5),
        ("Caddyfile", "{\n renewal_window_ratio 0.5\n}\napi.test {\n tls {\n  renewal_window_ratio 0.75\n }\n}", 0.75),
        ("Caddyfile", "{\n pki {\n  ca {\n   renewal_window_ratio 0.5\n  }\n }\n}\napi.test {\n}", 1.0 / 3),
        (
            "caddy.json",
            #"{"apps": {"tls": {"automation": {"policies": [{"subjects": ["api.test"], "renewal_window_ratio": 0.5}]}}}}"#,
            0.5
        ),
    ])
    func caddysWindowSetsTheDueDate(name: String, text: String, partLeft: Double) throws {
        try site.scratch.write(name, text)
        try site.scratch.write("data/certificates/ca/api.test/api.test.crt", site.chain.pem)
        let renewal = try site.scratch.json("renewal \(name) data").json["renewals"][0]
        let end = try #require(Date(iso: renewal["notAfter"].text))
        let due = try #require(Date(iso: renewal["due"].text))
        #expect(abs(end.timeIntervalSince(due) - partLeft * 90 * .day) < 2)
    }

    @Test func traefikKeepsItsKeyAndNeverShowsIt() throws {
        let key = Data(site.leaf.key.pem.utf8).base64EncodedString()
        let entry =
            #"{"domain": {"main": "api.test"}, "certificate": "\#(Data(site.chain.pem.utf8).base64EncodedString())", "key": "\#(key)"}"#
        try site.scratch.write("acme.json", #"{"le": {"Account": {}, "Certificates": [\#(entry)]}}"#)
        #expect(
            try verdict("acme.json") == "fine" && !site.scratch.json("renewal acme.json").out.contains(key.prefix(80)))
    }

    @Test(arguments: [
        ("{}", "unknown"), ("{ rotationPolicy: Always }", "will-rekey"),
        ("{ rotationPolicy: Never, algorithm: ECDSA }", "fine"),
    ])
    func certManagersPolicy(privateKey: String, expected: String) throws {
        let certificate =
            "apiVersion: cert-manager.io/v1\nkind: Certificate\nmetadata: { name: api }\nspec: { secretName: tls, dnsNames: [api.test], privateKey: \(privateKey) }\n"
        let secret =
            "---\napiVersion: v1\nkind: Secret\nmetadata: { name: tls }\ndata: { tls.crt: \(Data(site.chain.pem.utf8).base64EncodedString()), tls.key: \(Objects.base64(site.leaf.key.pem)) }\n"
        #expect(
            try verdict("-", input: certificate) == expected && verdict("-", input: certificate + secret) == expected)
    }

    @Test func findingNothingIsNotFine() throws {
        for paths in ["", "site.pem", "absent"] { #expect(try site.scratch.pinwatch("renewal \(paths)").code == 3) }
    }

    @Test(arguments: [
        ("certbot renew --deploy-hook $HOOK", "fine"), ("sh -c 'certbot renew --new-key'", "will-rekey"),
        ("/opt/renew.sh", "will-rekey"), ("certbot renew -q $FLAGS", "unknown"),
        ("certbot renew -c /opt/own.ini", "will-rekey"),
    ])
    func aScheduledCommandIsFollowedToItsFlags(command: String, expected: String) throws {
        try site.certbot(versions: [site.chain], "key_type = ecdsa\nreuse_key = True")
        try site.scratch.shell("mkdir etc && mv le etc/letsencrypt")
        try site.scratch.write("etc/cron.d/own", "0 3 * * * root \(command)\n")
        try site.scratch.write("opt/renew.sh", "#!/bin/sh\ncertbot renew --new-key\n")
        try site.scratch.write("opt/own.ini", "new-key = true\n")
        #expect(try verdict("") == expected)
    }

    @Test(arguments: ["serv", "[[webroot_m"])
    func aConfThatStopsInALineIsAnError(tail: String) throws {
        try site.certbot(versions: [site.chain], "key_type = ecdsa\nreuse_key = True\n" + tail)
        #expect(try site.scratch.pinwatch("renewal le").err.contains("it may be truncated"))
    }

    @Test func pinsThatAreLeftToTheBuildNeverPass() throws {
        try site.certbot(versions: [site.chain], "key_type = ecdsa\nreuse_key = True")
        try site.scratch.write("Info.plist", AppFiles.ats(AppFiles.atsDomain("api.test", leaf: ["$(PIN)"])))
        #expect(
            try site.scratch.pinwatch("renewal le --app Info.plist --ca-file roots.pem --fail-on critical").code == 1)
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
        try site.scratch.shell("mv le etc/letsencrypt")
        #expect(try verdict("") == expected)
    }

    @Test(arguments: ["/usr/bin/snap run certbot.renew", "cat <<END\ncertbot renew --reuse-key\nEND"])
    func oneCommandThatShowsNoReuseLeavesItOpen(command: String) throws {
        try site.certbot(versions: [site.chain])
        try site.scratch.write("etc/cron.d/tls", "0 3 * * * root certbot renew --reuse-key\n")
        try site.scratch.write("etc/cron.daily/other", command + "\n")
        try site.scratch.shell("mv le etc/letsencrypt")
        #expect(try verdict("") == "unknown")
    }

    @Test func certbotComparesAReusedKeyWithItsDefaults() throws {
        let key = try LabKey(.ec(curve: "P-384"))
        try site.certbot(versions: [try site.renewed(key: key)], "key_type = ecdsa\nreuse_key = True")
        #expect(try verdict("le") == "will-fail")
    }

    @Test(arguments: [
        ("PRIVATE_KEY_RENEW=no", "", "fine"), (": <<END\nPRIVATE_KEY_RENEW=no\nEND", "", "unknown"),
        ("PRIVATE_KEY_RENEW=no", "dehydrated -c -f dh/other", "will-rekey"),
    ])
    func dehydratedIsReadAsItIsRun(config: String, command: String, expected: String) throws {
        let files = [
            "dh/config": "BASEDIR=dh\n\(config)\n", "dh/other": "BASEDIR=dh\n",
            "etc/crontab": "0 3 * * * root \(command)\n",
            "dh/certs/api.test/fullchain.pem": site.chain.pem, "dh/certs/api.test/privkey.pem": site.leaf.key.pem,
        ]
        for (name, text) in files { try site.scratch.write(name, text) }
        #expect(try verdict("dh/config") == expected)
    }

    @Test func acmeShIsFoundWhereItsAccountSays() throws {
        try site.acmeSh(site.chain, "Le_ForceNewDomainKey='1'")
        try site.scratch.write("root/.acme.sh/account.conf", "CERT_HOME='\(site.scratch["acme"])'\n")
        #expect(try verdict("") == "will-rekey")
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
        #expect(try verdict("") == "will-rekey")
    }
}

import Channels
import Foundation
import Lab
import Model
import Support
import Testing

@testable import Samples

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

    @Test func aClosedFolderOfTimersDoesNotShowThatCertbotsIsOff() throws {
        try site.certbot(versions: [site.chain])
        try site.scratch.move("le", to: "etc/letsencrypt")
        try site.scratch.write("lib/systemd/system/certbot.service", "ExecStart=/usr/bin/certbot -q renew\n")
        try site.scratch.write("etc/systemd/system/timers.target.wants/certbot.timer", "")
        try site.scratch.write("etc/cron.d/own", "/usr/bin/certbot renew --reuse-key\n")
        try site.scratch.shell("mkdir -p run/systemd/system; chmod 0 etc/systemd/system/timers.target.wants")
        let result = try site.scratch.withoutPrivilege(
            "renewal --format json", environment: ["PINWATCH_ROOT": site.scratch.path])
        try site.scratch.shell("chmod 700 etc/systemd/system/timers.target.wants")
        #expect(result.problems == ["warning renewal-unknown"])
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

    @Test func anInstallerOrAServerOnTheLiveFilesComesAfterTheHook() throws {
        try site.scratch.shell("mkdir tls && cp site.pem tls/fullchain.pem && cp site.key tls/privkey.pem")
        let conf = "key_type = ecdsa\nreuse_key = True\nrenew_hook = pinwatch hook --install-to \(site.scratch["tls"])"
        try site.certbot(versions: [site.chain], conf + "\ninstaller = nginx")
        try site.scratch.write(
            "etc/nginx/nginx.conf", "ssl_certificate \(site.scratch["le/live/api.test/fullchain.pem"]);\n")
        #expect(try verdict("le") == "fine")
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

    @Test func dehydratedsFolderMustBeKnownWithoutRunningItsConfig() throws {
        try site.scratch.write("config", "# ours\nBASEDIR=$SCRIPTDIR\n")
        #expect(
            try site.scratch.pinwatch("renewal config").err.hasPrefix(
                "pinwatch: config:2: the certificates' folder is decided"))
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

}

import Lab
import Support
import System
import Testing

@testable import Samples

/// A fault shows in a file, which then cannot be read. The gap is named, and the problem does not end.
struct HiddenFaultTests: UsualWatchedSite {
    struct Case: Sendable, CustomTestStringConvertible {
        let testDescription: String
        let fault: String
        let damages: [String]
        let gap: String
        let arrange: @Sendable (HiddenFaultTests) throws -> Void
    }

    static let cases: [Case] = [
        Case(
            testDescription: "a server's config", fault: "renewal-will-rekey",
            damages: ["chmod 0 etc/nginx/extra/a.conf", "chmod 0 etc/nginx/extra"], gap: "etc/nginx/extra"
        ) {
            try $0.site.scratch.write("etc/nginx/extra/a.conf", "# nothing\n")
            try $0.site.scratch.write(
                "etc/nginx/nginx.conf",
                "http { include extra/*.conf; acme_issuer a { uri https://ca.test; } server { server_name api.test; acme_certificate a; } }"
            )
        },
        Case(
            testDescription: "a crontab", fault: "renewal-will-rekey",
            damages: ["chmod 0 etc/cron.d/own", "chmod 0 etc/cron.d", "truncate -s 20M etc/cron.d/own"],
            gap: "files-skipped"
        ) {
            try $0.certbot("reuse_key = True")
            try $0.site.scratch.write("etc/cron.d/own", "0 3 * * * root certbot renew --new-key\n")
        },
        Case(
            testDescription: "a client's folder", fault: "renewal-will-rekey",
            damages: [
                "chmod 0 etc/letsencrypt/renewal", "chmod 300 etc/letsencrypt/renewal", "chmod 0 etc/letsencrypt",
            ], gap: "etc/letsencrypt"
        ) { try $0.certbot("") },
        Case(
            testDescription: "an Android package", fault: "lockout",
            damages: ["truncate -s -40 app.apk", "zip -qd app.apk res/xml/pins.xml", "chmod 0 app.apk"],
            gap: "pins-unreadable"
        ) {
            try $0.configure(apps: "  - { name: shop, pins: app.apk }")
            try $0.site.scratch.write(
                "res/xml/pins.xml", AppFiles.android(AppFiles.androidDomain("api.test", [strayPin(1), strayPin(2)])))
            try $0.site.scratch.shell(repository.joining("Tests/EndToEnd/Peers/make-android-packages"))
        },
        Case(
            testDescription: "a machine's file", fault: "renewal-blocked",
            damages: [
                "truncate -s -60 metrics/web.prom", ": >metrics/web.prom", "chmod 0 metrics/web.prom",
                "rm metrics/web.prom",
            ], gap: "machine-silent"
        ) {
            try $0.configure("fleet: { folder: metrics }")
            try $0.site.scratch.pinwatch("inspect --save pins.json")
            let web = try ReportingServer(
                "web", of: $0.site, address: "\($0.server.address)",
                config: "releases_from: ../pins.json\nmetrics_file: ../metrics/web.prom")
            try web.renew(to: $0.site.chain)
            try web.renew(to: try $0.site.renewed())
        },
    ]

    let setUp = try! UsualSetUp()

    init() throws {
        try configure()
    }

    func certbot(_ settings: String) throws {
        try site.certbot(versions: [site.chain], "key_type = ecdsa\n" + settings)
        try site.scratch.move("le", to: "etc/letsencrypt")
    }

    func timer() throws -> Finished {
        try site.scratch.withoutPrivilege(
            "check --notify --format json", environment: ["PINWATCH_ROOT": site.scratch.path])
    }

    @Test(arguments: cases.flatMap { sample in sample.damages.map { (sample, $0) } })
    func aGapTakesItsPlace(sample: Case, damage: String) throws {
        try sample.arrange(self)
        try #require(try !timer().findings(sample.fault).isEmpty)
        try site.scratch.shell(damage)
        let result = try timer()
        #expect(result.out.contains(sample.gap), "\(result.out)")
        #expect(result.json["status"] != "ok")
        #expect(receiver.alerts().first?.contains(sample.fault) == true)
        #expect(receiver.alerts().filter { $0.hasPrefix("resolved") } == [])
        try site.scratch.shell("chmod -R u+rwX .")
    }
}

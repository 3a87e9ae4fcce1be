import Foundation
import Lab
import Model
import Support
import Testing

@testable import Samples

struct ForecastTests {
    let site = try! Site()

    /// A certificate for the pinned key, valid for `days` from `start`, under CAs that are valid throughout.
    @discardableResult
    func issue(_ start: String, days: Double, names: [String] = ["api.test"]) throws -> [LabCertificate] {
        let (from, span) = (Date(iso: start)!, (Date(iso: "2020-01-01")!, Date(iso: "2045-01-01")!))
        let root = try LabCertificate(.authority(site.root.name).valid(from: span.0, to: span.1), key: site.root.key)
        let issuer = try root.issue(.authority(site.issuer.name).valid(from: span.0, to: span.1), key: site.issuer.key)
        let chain = [
            try issuer.issue(.server(names).valid(from: from, to: from + days * .day - 1), key: site.leaf.key), issuer,
        ]
        try site.scratch.write("roots.pem", root.pem)
        try site.scratch.write("site", chain: chain)
        return chain
    }

    func forecast(at date: String, apps: String? = nil, _ endpoint: String, rest: String = "") throws -> Finished {
        try site.configure(apps: apps, "endpoints: [{ host: api.test, \(endpoint) }]\n\(rest)")
        return try site.scratch.json("forecast --chain site.pem --at \(date)")
    }

    func events(_ kind: String, _ result: Finished) -> [Tree] {
        result.json["events"].list.filter { $0["kind"].text == kind }
    }

    @Test(arguments: [
        ("public", "2026-03-15", 398, 200), ("public", "2027-03-15", 200, 100), ("public", "2029-03-15", 100, 47),
        ("letsencrypt", "2027-02-10", 90, 64), ("letsencrypt", "2028-02-16", 64, 45),
    ])
    func aCutBindsFromItsDayAndNotTheDayBefore(authority: String, date: String, before: Int, after: Int) throws {
        let cut = Date(iso: date)!
        for (renewal, days) in [(cut - .day, before), (cut, after)] {
            try site.acmeSh(try issue((renewal - 29 * .day).iso, days: Double(before)), "Le_RenewalDays='30'")
            let result = try forecast(at: "\(renewal.day)", "authority: \(authority), renewal: acme")
            let (next, listed) = (events("renewal", result)[0], events("lifetime-cut", result)[0])
            #expect(next["date"].text == "\(renewal.day)" && next["message"].text.contains("for \(days) days"))
            #expect(listed["date"].text == date && listed["maxDays"] == .number(Double(after)))
            #expect(listed["firstRenewal"].text == "\((renewal == cut ? cut : renewal + 29 * .day).day)")
        }
        #expect(
            try !events("lifetime-cut", forecast(at: "\((cut + .day).day)", "authority: \(authority)")).texts("date")
                .contains(date))
    }

    @Test func aPrivateCAIsNotCut() throws {
        try issue("2027-01-01", days: 365)
        #expect(try events("lifetime-cut", forecast(at: "2027-02-01", "renewal: manual")) == [])
        #expect(
            try forecast(at: "2027-02-01", "renewal: manual, authority: public").problems == ["warning lifetime-cut"])
    }

    @Test func aFixedRenewalAgainstAShorterLifetimeEndsInALockout() throws {
        try site.acmeSh(try issue("2027-11-01", days: 64), "Le_RenewalDays='60'")
        let endpoint = "authority: letsencrypt, renewal: acme"
        #expect(try forecast(at: "2027-11-17", endpoint).problems == [])
        let result = try forecast(at: "2027-11-18", endpoint)
        #expect(result.problems == ["warning lifetime-cut"])
        // Renewals fall on 2027-12-30 and 2028-02-27, and the second lasts 45 days.
        #expect(result.json["firstLockout"] == "2028-04-11")
        #expect(events("lifetime-cut", result)[0]["renewalsPerYearAfter"] == .number(6.2))
    }

    @Test func theHeadlineIsTheFirstLockout() throws {
        try site.certbot(versions: [try issue("2027-01-01", days: 90)])
        let result = try forecast(at: "2027-01-10", "renewal: le")
        #expect(events("renewal", result)[0]["lockedOut"].list.texts("app") == ["shop"])
        let command = "forecast --chain site.pem --at 2027-01-10"
        #expect(
            try site.scratch.pinwatch(command).out.lines[0]
                == "First lockout: 2027-03-02, api.test, shop (100% of users).")
        let calendar = try site.scratch.pinwatch(command + " --format ics").out
        #expect(calendar.contains("DTSTART;VALUE=DATE:20270302\r\nSUMMARY:LOCKOUT: api.test renewal\r\n"))
        #expect(calendar.lines.allSatisfy { $0.utf8.count <= 75 } && calendar.hasSuffix("END:VCALENDAR\r\n"))
        #expect(try forecast(at: "2027-01-10", "why: unnamed").problems == ["warning renewal-unknown"])
    }

    @Test func anAnnouncedCAChangeWarnsFrom90DaysAhead() throws {
        try issue("2027-01-01", days: 300)
        let apps =
            "  - { name: shop, pins: [\(inline([site.issuer.pin, strayPin()], "level: ca, expires: 2029-05-06"))] }"
        let change = "ca_changes: [{ date: 2027-06-01, leaving: [\"\(site.issuer.pin)\"] }]"
        let early = try forecast(at: "2027-03-02", apps: apps, "why: x", rest: change)
        #expect(early.problems == [] && early.json["firstLockout"] == "2027-06-01")
        #expect(events("pin-set-expiry", early).texts("date") == ["2029-05-06"])
        #expect(
            try forecast(at: "2027-03-03", apps: apps, "why: x", rest: change).problems == ["warning ca-change-ahead"])
    }

    @Test(arguments: [
        (160.0 / 24, 3.0, nil), (160.0 / 24, 6, "expiring"), (90, 62, nil), (90, 70, "renewal-overdue"),
        (90, 80, "expiring"), (398, 340, nil),
    ])
    func ageIsAPartOfTheLifetime(days: Double, age: Double, code: String?) throws {
        try issue("2027-01-01", days: days)
        try site.configure()
        let result = try site.scratch.json("gate --chain site.pem --at \((Date(iso: "2027-01-01")! + age * .day).iso)")
        #expect(result.json["findings"].list.texts("code") == [code].compactMap(\.self))
    }

    @Test func coverageShowsWhatEachReleaseSurvives() throws {
        try issue("2027-01-01", days: 90)
        try site.scratch.write("backup.key", site.backup.pem)
        let sets = [
            inline(site.pins), inline([site.leaf.pin]), inline([site.issuer.pin], "level: ca"),
            inline([site.root.pin], "level: ca"),
        ]
        let apps = sets.enumerated().map { "  - { name: a\($0), pins: [\($1)] }" }.joined(separator: "\n")
        let rows = try forecast(at: "2027-01-10", apps: apps, "backup_keys: [backup.key]").json["coverage"].list.map {
            row in
            ["sameKey", "backupKey", "newKey", "siblingIntermediate", "otherCA"].map {
                row["survives"][$0] == "connects" ? "y" : "n"
            }.joined()
        }
        #expect(rows == ["yynyy", "ynnyy", "yyynn", "yyyyn"])
    }

    @Test func aCDNsKeyIsRecognised() throws {
        try issue("2027-01-01", days: 90, names: ["api.test", "sni.cloudflaressl.com"])
        #expect(try forecast(at: "2027-01-10", "why: x").problems == ["warning managed-key"])
    }

    @Test func aBarePinIsNamed() throws {
        let pins = [
            "brzvtCELCIZUo4sD/qPX0ccRtPsd3DY6RfmxpOU9oB4=", "kIdp6NNEd8wsugYyyIYFsi1ylMCED3hZbSR8ZFsa/A4=",
            "jQJTbIh0grw0/1TkHSumWb+Fs0Ggogr621gT3PvPKG0=",
        ]
        try site.scratch.write("app.xml", AppFiles.android(AppFiles.androidDomain("api.test", pins)))
        #expect(
            try site.scratch.json("inspect app.xml").json["policies"][0]["pins"].list.texts("known") == [
                "Let's Encrypt YE1, one of several picked at random",
                "Google Trust Services WE1, one of several intermediates", "Let's Encrypt R3, retired",
            ])
    }

    @Test func theTableOfAuthoritiesIsMadeFromCertificatesAndMozillasLists() throws {
        let dropped = try LabCertificate(.authority("Dropped Root"))
        let rows = [site.root, site.issuer].map { "-,\"\($0.pem)\"\n" }
        try site.scratch.write("ccadb/AllCertificatePEMs", "Fingerprint,PEM\n" + rows.joined())
        try site.scratch.write(
            "facts.toml",
            "retired = '-'\nstandby = '-'\nowners = {}\nage = {}\ncrosses = {}\nnotice = []\n[[ca]]\nid = 'test'\nname = 'Test'\nmembers = 'Test Issuing .'\nroutes = [{ key = 'EC', issuers = 'Test Issuing .', above = ['Test Root'] }]\n"
        )
        func commit(_ folder: String, on day: String) throws {
            try site.scratch.shell(
                "cd \(folder) && git init -q && git add . && GIT_COMMITTER_DATE=\(day)T12:00:00 git -c user.name=a -c user.email=a@a.test commit -qm list"
            )
        }
        try commit("ccadb", on: "2026-03-01")
        for (day, roots) in [("2026-01-01", [site.root, dropped]), ("2026-02-01", [site.root])] {
            try site.scratch.write("certifi/certifi/cacert.pem", roots.pem)
            try commit("certifi", on: day)
        }
        let refresh = "\(repository)/scripts/refresh-authorities ccadb certifi facts.toml table.swift"
        try site.scratch.shell(refresh)
        let table = try site.scratch.read("table.swift")
        #expect(table.contains("\(dropped.pin)|Dropped Root|Dropped Root|root|retired|2026-01-01|inferred"))
        #expect(table.contains("|Test Issuing 1|intermediate|active|test"))
        #expect(table.contains("test|Test|EC||\(site.issuer.pin)|\(site.root.pin)"))
        #expect(
            try site.scratch.shell("sed -i \"s/'Test Root'/'Dropped Root'/\" facts.toml; \(refresh) 2>&1 || true")
                .contains("has not signed"))
    }
}

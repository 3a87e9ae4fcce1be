import Foundation
import Lab
import Model
import Support
import Testing

@testable import Samples

/// In each table, release 1 has 40% of the users. It is locked out, and release 2 connects.
struct AdoptionTests {
    static let play =
        "Date,Package Name,App Version Code,Daily Device Installs,Total User Installs,Active Device Installs\n"
    static let appStore = "Date,App Apple Identifier,App Version,Device,Platform Version,Sessions,Unique Devices\n"

    let site = try! Site()

    func configure(_ table: String, adoption: String = "users.csv") throws {
        try site.scratch.write("users.csv", table)
        let releases =
            "{ version: 1, pins: [\(inline([strayPin(1), strayPin(2)]))] }, { version: 2, pins: [\(inline(site.pins))] }"
        try site.configure(apps: "  - { name: shop, tolerate: 1, adoption: \(adoption), releases: [\(releases)] }")
    }

    func gate() throws -> Finished { try site.scratch.json("gate --chain site.pem") }

    @Test(arguments: [
        play
            + "2026-11-30,t.total,1,0,0,90\n2026-11-30,t.total,2,9,0,10\n2026-12-01,t.total,1,0,0,40\n2026-12-01,t.total,2,9,0,60",
        (appStore
            + "2026-12-01,7,1,iPhone,iOS 18.1,5,30\n2026-12-01,7,1,iPad,iOS 17.6,5,10\n2026-12-01,7,2,iPhone,iOS 18.1,90,60")
            .replacing(",", with: "\t"),
        "OS version,App version,Crash-free users,Users\n17.6,1,99%,400\n18.1,2,99%,600",
        "Version,Country,Users,Share\n1,GB,400,40%\n2,GB,600,60%\nTotal,,1000,100%",
        play + "2026-12-01,t,1.0,0,0,40.0\n2026-12-01,t,2.0,9,0,60.0",
        "Version,Date,Users\n1,2025-01-01,400\n2,2026-01-01,600",
        "Datum,Version,Users\n2026-11-23,1,0\n2026-11-23,2,1000\n2026-11-30,1,400\n2026-11-30,2,600",
        "Version,Share\n1,0.4\n2,0.6",
        "Day,Version,Users\n20261130,1,1\n20261201,1,400\n20261201,2,600",
    ])
    func theRightColumnAndDayAreRead(table: String) throws {
        try configure(table)
        #expect(try gate().verdicts.map { $0["share"] } == [40, 60])
    }

    @Test func columnsThatDisagreeAreRefusedUntilOneIsNamed() throws {
        let table = "Version,Installs,Active users\n1,0,400\n2,50,600"
        try configure(table)
        #expect(try gate().out.contains("could each be the users"))
        try configure(table, adoption: "{ file: users.csv, users_column: active users }")
        #expect(try gate().verdicts.map { $0["share"] } == [40, 60])
    }

    @Test(arguments: [
        "OS version,Users\n1,400\n2,600", "App Version Code,Daily Device Installs\n1,0\n2,9",
        "Date,Version,Users\n01/02/2026,1,4\n02/01/2026,1,4",
    ])
    func whatCouldBeMisreadIsRefused(table: String) throws {
        try configure(table)
        #expect(try gate().json["errors"].list.count == 1)
    }

    @Test func aVersionCodeIsMatchedThroughThePackageAndItsSavedPins() throws {
        try site.scratch.write("res/xml/pins.xml", AppFiles.android(AppFiles.androidDomain("api.test", site.pins)))
        try site.scratch.shell("\(repository)/Tests/EndToEnd/Peers/make-android-packages --version-code 420")
        try site.scratch.pinwatch("inspect app.apk --save saved.json")
        try site.scratch.write(
            "users.csv", AdoptionTests.play + "2026-12-01,t,420,0,0,25\n2026-12-01,t,99999,0,0,75")
        for releases in ["pins: app.apk", "releases_from: saved.json"] {
            try site.configure(apps: "  - { name: shop, adoption: users.csv, \(releases) }")
            #expect(try gate().verdicts.map { $0["share"] } == [25, 75])
        }
    }

    @Test(arguments: [(-2.0, "shares-read"), (-40, "shares-stale")])
    func anAuditSaysWhatWasReadAndWarnsOfOldFigures(days: Double, code: String) throws {
        let day = (Date() + days * .day).day
        try configure(AdoptionTests.play + "\(day),t,1,0,0,40\n\(day),t,2,0,0,60")
        #expect(try site.scratch.json("lint").findings(code)[0]["message"].text.contains("Active Device Installs"))
    }

    @Test func percentagesThatFallShortLeaveUsersUnknown() throws {
        try configure("Version,Share\n2,60%")
        #expect(try gate().verdicts.contains { $0["share"] == 40 && $0["outcome"] == "unknown" })
    }

    @Test(arguments: [
        (play + "2026-12-01,one,1,0,0,40\n2026-12-01,another,2,9,0,6000", "several apps"),
        ("Month,Version,Users\nMarch,1,0\nApril,1,400\nApril,2,600", "is not a day"),
    ])
    func rowsThatMustNotBeAddedUpAreRefused(table: String, cause: String) throws {
        try configure(table)
        #expect(try gate().out.contains(cause))
    }
}

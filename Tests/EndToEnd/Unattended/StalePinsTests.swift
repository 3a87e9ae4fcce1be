import Lab
import Support
import Testing

@testable import Samples

/// The daemon notices whatever changes the pins.
struct StalePinsTests: UsualWatchedSite {
    let setUp = try! UsualSetUp()

    func noticesLockout(after change: () throws -> Void) throws {
        let daemon = try RunningDaemon(in: site.scratch)
        try daemon.waitForProbes(1)
        #expect(daemon.status.outcomes == ["connects"])
        try change()
        try eventually("the lockout is seen") { daemon.status.outcomes.contains("refused") }
    }

    @Test func aChangeDeepInATreeIsNoticed() throws {
        let path = "tree/app/src/main/res/xml/pins.xml"
        try site.scratch.write(path, AppFiles.android(AppFiles.androidDomain("api.test", site.pins)))
        try configure(apps: "  - { name: shop, pins: tree }")
        try noticesLockout {
            try site.scratch.write(
                path, AppFiles.android(AppFiles.androidDomain("api.test", [strayPin(1), strayPin(2)])))
        }
    }

    @Test func aChangedRawAnchorIsNoticed() throws {
        let domain = #"<domain>api.test</domain><trust-anchors><certificates src="@raw/ca"/></trust-anchors>"#
        try site.scratch.write("res/xml/pins.xml", AppFiles.android("<domain-config>\(domain)</domain-config>"))
        try site.scratch.write("res/raw/ca.pem", site.root.pem)
        try configure(apps: "  - { name: shop, pins: res/xml/pins.xml }")
        try noticesLockout { try site.scratch.write("res/raw/ca.pem", try LabCertificate(.authority("Other")).pem) }
    }

    @Test func aNewFileUnderAPatternIsNoticed() throws {
        func save(_ version: String, _ pins: [any CustomStringConvertible]) throws {
            try site.scratch.write("app.xml", AppFiles.android(AppFiles.androidDomain("api.test", pins)))
            try site.scratch.pinwatch("inspect app.xml --release \(version) --save shop-\(version).json")
        }
        try save("1", site.pins)
        try configure(apps: "  - { name: shop, releases_from: \"shop-*.json\" }")
        try noticesLockout { try save("2", [strayPin(1), strayPin(2)]) }
    }
}

import Foundation
import Lab
import Model
import Support
import Testing
import Wording

@testable import Samples

/// What a person reads first.
struct TextOutputTests {
    let site = try! Site()

    init() throws {
        try site.configure()
        try site.scratch.write("new", chain: try site.renewed())
        try site.scratch.write("same", chain: try site.renewed(key: site.leaf.key))
    }

    @Test(arguments: [
        ("same.pem", false, "", 0, "OK"), ("same.pem", true, "", 0, "OK"),
        ("same.pem", true, " --fail-on warning", 1, "AT-RISK"), ("new.pem", false, "", 2, "AT-RISK"),
    ])
    func theFirstWordAgreesWithTheExitCode(chain: String, isExpiring: Bool, flags: String, code: Int32, word: String)
        throws
    {
        let time = isExpiring ? Date() + 80 * .day : Date()
        let result = try site.scratch.pinwatch("gate --chain \(chain) --at \(time.iso)\(flags)")
        #expect(result.code == code)
        #expect(result.out.hasPrefix(word), "\(result.out)")
        #expect(result.out.contains("[expiring]") == isExpiring)
    }

    @Test func aGoodRenewalIsOneLine() throws {
        try site.scratch.shell("mkdir tls && cp site.pem tls/fullchain.pem && cp site.key tls/privkey.pem")
        let result = try site.scratch.pinwatch("hook --chain same.pem --key same.key --install-to tls")
        #expect(result.code == 0)
        #expect(result.out.hasPrefix("OK: "))
        #expect((result.out + result.err).trimmed.lines.count == 1)
    }

    @Test(arguments: FindingCode.allCases)
    func everyTitleFitsBesideALongHost(code: FindingCode) {
        let line = "AT RISK \(String(repeating: "h", count: 40)): \(code.title) (critical) [\(code.rawValue)]"
        #expect(line.count <= 120)
    }

    @Test func aHostWithADangerAheadIsNotFineOnTheDashboard() throws {
        let server = try LabServer(site.chain)
        let issuer = site.chain[1].pin
        let app = "  - { name: shop, pins: [\(inline([issuer, site.backup.pin], "level: any"))] }"
        for (changes, state) in [
            ("", "ok"), ("{ date: \((Date() + 400 * .day).day), leaving: [\"\(issuer)\"] }", "at-risk"),
        ] {
            try site.configure(
                apps: app, "endpoints: [{ host: api.test, connect: \"\(server.address)\" }]\nca_changes: [\(changes)]")
            #expect(
                try site.scratch.pinwatch("report --output -").out.replacing(" ", with: "").contains(
                    #""state":"\#(state)""#))
        }
    }

    @Test func aHostThatMayBeLockedOutNextIsNotFineEither() throws {
        let server = try LabServer(site.chain)
        try site.configure("endpoints: [{ host: api.test, connect: \"\(server.address)\" }]")
        let page = try site.scratch.pinwatch("report --output -").out
        #expect(page.contains("May lock out"))
        #expect(page.contains(#""state":"at-risk""#))
    }

    @Test func outputGoesIntoAPipeAndDoesNotReplaceIt() throws {
        let written = try site.scratch.shell(
            "mkfifo pipe; \(pinwatchPath) inspect --save pipe & timeout 20 cat pipe; wait; stat -c %F pipe")
        #expect(written.contains(site.leaf.pin.base64))
        #expect(written.hasSuffix("fifo\n"))
    }

    @Test func initMakesTheConfigsFolder() throws {
        #expect(try site.scratch.pinwatch("init site.pem --output etc/pinwatch/pinwatch.yaml").code == 0)
        #expect(
            try site.scratch.pinwatch("gate --chain same.pem --ca-file roots.pem --config etc/pinwatch/pinwatch.yaml")
                .code == 0)
    }

    @Test func appsWithLongNamesFitOnTheDashboard() throws {
        let server = try LabServer(site.chain)
        let apps = (1...4).map {
            "  - { name: com.example.international.banking.app\($0), pins: [\(inline(site.pins))] }"
        }
        try site.configure(
            apps: apps.joined(separator: "\n"), "endpoints: [{ host: api.test, connect: \"\(server.address)\" }]")
        _ = try site.scratch.pinwatch("report --output page.html")
        try site.scratch.useBrowser("fits", "file://" + site.scratch["page.html"])
    }

    @Test(arguments: ["report --output page.html", "forecast"])
    func theSummaryFollowsTheThreshold(command: String) throws {
        let server = try LabServer(try site.renewed(key: site.leaf.key))
        try site.configure(apps: "  - { name: shop, pins: [\(inline([site.leaf.pin]))] }")
        for (flag, code, word) in [("warning", 1, "WARNING"), ("critical", 0, "OK")] {
            let result = try site.scratch.pinwatch("\(command) --connect \(server.address) --fail-on \(flag)")
            #expect(result.code == code)
            #expect(result.out.trimmed.lines.last?.hasPrefix(word) == true, "\(result.out)")
        }
    }

    func headlines(of line: String) throws -> [String] {
        try site.scratch.pinwatch(line).out.lines.filter { $0.hasSuffix("]") && !$0.hasPrefix(" ") }.map { String($0) }
    }

    @Test func aMissingIntermediateIsToldOnce() throws {
        try site.scratch.write("alone.pem", site.leaf.pem)
        #expect(try headlines(of: "gate --chain alone.pem").count == 1)
        #expect(try site.scratch.pinwatch("gate --chain alone.pem").out.contains("[incomplete-chain]"))
    }

    @Test func oneWrongCertificateAtManyHostsIsToldOnce() throws {
        let server = try LabServer(site.chain)
        let told = try headlines(of: "check a.test b.test c.test --connect \(server.address)")
        #expect(told.count { $0.hasSuffix("[invalid-chain]") } == 1)
    }

    @Test func hostsThatOneBuildUnpinsAreToldOnce() throws {
        let domains = ["a.test", "b.test", "any-hosting.test"].map { AppFiles.androidDomain($0, site.pins) }
        let kept = AppFiles.androidDomain("api.test", site.pins)
        try site.scratch.write("old.xml", AppFiles.android(kept + domains.joined()))
        try site.scratch.write("new.xml", AppFiles.android(kept))
        let told = try headlines(of: "inspect --diff old.xml new.xml").filter { $0.hasSuffix("[host-unpinned]") }
        #expect(told.map { $0.contains("no longer pins them") } == [true])
        let messages = try site.scratch.json("inspect --diff old.xml new.xml").findings("host-unpinned").texts(
            "message")
        #expect(messages.contains { $0.contains("no longer pins any-hosting.test") })
    }

    @Test func aWrongKeyIsHeadedByItsFile() throws {
        #expect(
            try headlines(of: "gate --chain same.pem --key new.key").map { $0.hasPrefix("AT-RISK new.key: ") } == [true]
        )
    }

    @Test func aSilenceNamesItsPort() throws {
        let result = try site.scratch.pinwatch("silence api.test:8443 --until 1h --reason work --state state.db")
        #expect(result.out.hasPrefix("api.test:8443 is silenced until "))
    }

    @Test func aWaivedInvalidChainStillLocksUsersOutOnTheDashboard() throws {
        let server = try LabServer(try site.renewed(key: site.leaf.key, names: ["other.test"]))
        try site.configure("waivers: [{ code: invalid-chain, host: api.test, reason: known }]")
        let page = try site.scratch.pinwatch("report --output - --connect \(server.address)").out
        #expect(page.contains("Only users whose loss was accepted are locked out."))
    }

    @Test func aDifferenceStartsAsItExits() throws {
        let kept = AppFiles.androidDomain("api.test", site.pins)
        try site.scratch.write("old.xml", AppFiles.android(kept + AppFiles.androidDomain("a.test", site.pins)))
        try site.scratch.write("new.xml", AppFiles.android(kept))
        for (flag, code, word) in [("warning", 1, "AT-RISK"), ("critical", 0, "OK")] {
            let result = try site.scratch.pinwatch("inspect --diff old.xml new.xml --fail-on \(flag)")
            #expect(result.code == code)
            #expect(result.out.hasPrefix(word), "\(result.out)")
        }
    }

    @Test func namesThatOneCertificateDropsAreToldOnce() throws {
        let hosts = ["api.test", "a.test", "b.test"]
        try site.configure(
            apps: "  - { name: shop, pins: [\(inline(site.pins, hosts: hosts.joined(separator: ", ")))] }")
        try site.scratch.write("wide.pem", try site.renewed(key: site.leaf.key, names: hosts).pem)
        let told = try headlines(of: "gate --chain same.pem --replaces wide.pem")
        #expect(told.count { $0.hasSuffix("[name-dropped]") } == 1)
    }
}

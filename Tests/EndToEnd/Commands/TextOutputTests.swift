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
}

import Foundation
import Lab
import Support
import Testing

@testable import Samples

/// The static dashboard, the formats for other tools, and the files that ship beside the program.
struct DeliverableTests {
    let site = try! Site()
    let hostile = "</script><img src=x onerror=alert(1)>|\u{1}&\""

    @Test func theReportIsOneFileInWhichACertificateStaysText() throws {
        let issuer = try site.root.issue(.authority(hostile))
        let server = try LabServer([try issuer.issue(.server(["api.test", "www.test"]), key: site.leaf.key), issuer])
        try site.configure("endpoints: [www.test]")
        #expect(try site.scratch.pinwatch("report --output r.html --connect \(server.address)").code == 0)
        let page = try site.scratch.browse("file://\(site.scratch["r.html"])?open=api.test&q=API")
        #expect(
            page.contains("&lt;/script&gt;&lt;img src=x") && !page.contains("<img") && page.contains("✓ pinned by shop")
        )
        #expect(
            page.contains("▾ api.test") && !page.contains("▸ www.test")
                && page.contains(/<p id="stale"[^>]* hidden/))
        #expect(try !site.scratch.read("r.html").contains(/(src|href)="(https?:)?\/\//))
        try site.scratch.pinwatch(
            "report --output old.html --connect \(server.address) --at \((Date() - 3 * .day).iso)")
        #expect(try site.scratch.browse("file://\(site.scratch["old.html"])").contains("This data is 3 days old."))
    }

    @Test func otherToolsCanReadTheFindings() throws {
        try site.scratch.write(
            "my app.xml", AppFiles.android(AppFiles.androidDomain("api.test", [strayPin(1), strayPin(2)])))
        try site.configure(
            apps: "  - { name: \"a|<&\\x01\", pins: my app.xml }\n  - { name: b, pins: [\(inline(site.pins))] }")
        let nagios = try site.scratch.pinwatch("gate --chain site.pem --format nagios")
        #expect(
            nagios.code == 2 && nagios.out.hasPrefix("PINWATCH CRITICAL - a/<&") && nagios.out.count { $0 == "|" } == 1)
        #expect(
            try site.scratch.pinwatch("gate --chain absent --format nagios").out.hasPrefix(
                "PINWATCH UNKNOWN - absent: cannot be read"))
        try site.scratch.write("junit.xml", try site.scratch.pinwatch("gate --chain site.pem --format junit").out)
        let cases =
            "import xml.etree.ElementTree as t; print([[c.tag for c in e] for e in t.parse('junit.xml').iter('testcase')])"
        #expect(try site.scratch.run(["python3", "-c", cases]).out == "[['failure'], []]\n")
        let result = try site.scratch.pinwatch("gate --chain site.pem --format sarif").json["runs"][0]["results"][0]
        let place = result["locations"][0]["physicalLocation"]
        #expect(
            result["level"] == "error" && place["artifactLocation"]["uri"] == "my%20app.xml"
                && place["region"]["startLine"] == 3)
    }

    @Test func sarifMessagesDoubleTheirBraces() throws {
        try site.scratch.write(
            "pinwatch.yaml", "ca_files: [roots.pem]\napps: [{ name: '{0}', pins: [\(inline([site.backup.pin]))] }]\n")
        let results = try site.scratch.pinwatch("gate --chain site.pem --format sarif").json["runs"][0]["results"]
        #expect(results[0]["message"]["text"].text.hasPrefix("{{0}} "))
    }

    @Test func thePrometheusFilesPassPromtool() throws {
        try site.scratch.shell(
            "cd \(repository)/deploy/prometheus; promtool test rules rules-test.yaml; promtool check config --syntax-only sharded-scrape.yaml"
        )
    }

    @Test func grafanaAndTheRulesAskOnlyForMetricsThatExist() throws {
        let server = try LabServer(site.chain)
        try site.configure()
        let daemon = try RunningDaemon(in: site.scratch, "--connect", "\(server.address)")
        let served =
            try daemon.get("/metrics").body
            + site.scratch.pinwatch("check --format prometheus --connect \(server.address)").out
        let used = try site.scratch.shell(
            "cat \(repository)/deploy/{grafana/*.json,prometheus/rules.yaml} | grep -o 'pinwatch_[a-z_]*'"
        ).split(separator: "\n")
        #expect(used.count > 10 && used.allSatisfy { served.contains("# TYPE \($0) ") })
    }

    @Test(arguments: ["pinwatch.service", "pinwatch-check.service"]) func theUnitsAreSoundAndHardened(unit: String)
        throws
    {
        try site.scratch.shell(
            "sed 's,/usr/bin/pinwatch,\(pinwatchPath),' \(repository)/systemd/\(unit) >\(unit); cp \(repository)/systemd/*.timer ."
        )
        let timer = unit.contains("check") ? " ./pinwatch-check.timer" : ""
        #expect(
            try site.scratch.shell("systemd-analyze verify --man=no --recursive-errors=no ./\(unit)\(timer) 2>&1") == ""
        )
        try site.scratch.shell("systemd-analyze security --offline=true --threshold=20 ./\(unit)")
    }

    @Test func bashCompletesCommandsFlagsAndChoices() throws {
        func complete(_ words: String, _ arguments: String) throws -> String {
            try site.scratch.shell(
                "set +eu; source <(\(pinwatchPath) generate bash); COMP_WORDS=(\(words)); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _pinwatch p \(arguments); echo ${COMPREPLY[*]}"
            )
        }
        #expect(
            try [
                complete("p ch", "ch p"), complete("p check --not", "--not check"),
                complete("p pin --as an", "an --as"),
            ] == ["check\n", "--notify\n", "android\n"])
    }
}

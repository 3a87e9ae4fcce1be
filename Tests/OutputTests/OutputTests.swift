import Checks
import Dashboard
import Fixtures
import FoundationEssentials
import Model
import Output
import Planning
import Testing
import Wording

struct OutputTests {
    let lostPins = check(served(chain(for: "current")), with: catalog(release("1", sourceWithoutPins)))

    @Test(arguments: OutputFormat.all.map(\.name))
    func aGapReachesEveryFormat(name: String) throws {
        let output = CommandOutput(
            lostPins, failOn: .warning, version: "1", text: { lostPins.text(.plain) }, json: { lostPins.json })
        #expect(try #require(OutputFormat.all.first { $0.name == name }).render(output).contains("app declares no pin"))
    }

    @Test func anUnknownReleaseIsNeitherOneNorZeroInTheMetrics() {
        var metrics = Metrics()
        metrics.add(Overview(lostPins, history: nil))
        #expect(!metrics.text.contains("pinwatch_release_connects{"))
        #expect(metrics.text.contains(#"pinwatch_releases_unknown{host="api.test",port="443"} 1"#))
    }

    @Test func aForecastWithAGapForeseesNothing() {
        #expect(![Event]().headline(evaluation: lostPins).isGood)
    }

    @Test func strangersTextStaysTextOnTheDashboard() {
        let evaluation = check(
            served(chain(for: "new")), with: catalog(release("</script>{{nonce}}", source(["current"]))))
        let page = Overview(evaluation, history: nil).dashboardPage
        #expect(page.ranges(of: "</script>").count == 2)
        #expect(page.contains(#"\u003c/script>{{nonce}}"#))
    }

    @Test func theDashboardHasItsStyleAndItsScript() {
        let page = Overview(lostPins, history: nil).dashboardPage
        #expect(page.contains(":root {"))
        #expect(page.contains(#""use strict";"#))
        #expect(!page.contains("{{"))
    }

    @Test(arguments: [(500, FindingCode.lockout), (700, .fileNotWritten)])
    func aMetricsFileSaysWhenItLeavesFindingsOut(count: Int, last: FindingCode) {
        let findings = (0..<count).map { Finding(.lockout, subject: "\($0)", "Users are locked out.", fix: "") }
        var report = MachineReport(name: "web-1", hostname: "", lastSeen: now, interval: nil)
        report.problems = findings.problemsForCentre(from: .probe)
        #expect(report.findings.last?.code == last)
    }

    @Test(arguments: [(["a", "a"], 1), (["a", "b"], 2)])
    func theHostsOfOneCertificateGetOneRollback(lineages: [String], count: Int) {
        let findings = zip(["api", "www"], lineages).map { host, lineage in
            let command = "pinwatch rollback \(host).test"
            var finding = Finding(
                .lockout, subject: host, "Out.", fix: "Run `\(command)`. It puts back \(lineage).pem.")
            finding.command = command
            return finding
        }
        #expect(FindingGroup(findings: findings).fixes.count == count)
        #expect((FindingGroup(findings: findings).command != nil) == (count == 1))
    }
}

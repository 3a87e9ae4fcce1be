import Alerting
import Checks
import Fixtures
import FoundationEssentials
import Model
import Output
import Support
import Testing
import Verdicts
import Wording

struct AlertTextTests {
    let origin = AlertOrigin(machine: "web-3", config: "/etc/my pins.yaml")

    /// Releases 5.0 to 5.11, of which `refusing` pin only the old key.
    func shop(refusing: Set<Int>, host: String = "api.test") -> ReleaseCatalog {
        let releases = (0..<12).reversed().map { minor in
            var info = ReleaseInfo(app: "shop", version: "5.\(minor)", share: minor < 10 ? 5 : 25)
            info.position = ReleaseInfo.Position(minor, of: 12)
            return Release(
                info: info,
                sources: [source(refusing.contains(minor) ? ["old", "spare"] : ["new", "spare"], host: host)],
                roots: bothRoots)
        }
        return ReleaseCatalog(releases: releases, settings: ReleaseCatalog.Settings(roots: bothRoots))
    }

    func alert(_ updates: [ScopeUpdate]) throws -> Alert {
        var problems = Problems()
        let queue = AlertQueue(AlertFilter(channel: "hook"), type: "webhook")
        _ = Tracker.track(updates, in: &problems, startClock: 0, interval: 300, at: now)
        Queueing([queue], silences: [], at: now).queue(problems.scopes, in: &problems)
        return try #require(Outbox(queue).next(in: problems))
    }

    func outage(
        refusing: Set<Int> = Set(0..<12), hosts: [String] = ["api.test"], files: EndpointFiles = EndpointFiles()
    ) throws -> Alert {
        let catalog = shop(refusing: refusing, host: hosts.count == 1 ? hosts[0] : "*.test")
        let seen = hosts.map {
            served(
                chain(leaf(key("new"), hosts: [$0]), issuer), at: Endpoint(HostPort(Host(canonical: $0)!)), files: files
            )
        }
        return try alert(
            ScopeUpdate.all(in: evaluate(Survey(.everything, endpoints: seen), catalog: catalog, at: now)))
    }

    @Test func anOutageGivesStateAndHostThenOneCommandThenWho() throws {
        var local = files(issued: chain(for: "new"), nextKey: .kept(key("old"))) {
            $0.canBeChanged = true
            $0.isDiscovered = true
        }
        local.archivedKeys = [KeyFile(path: "privkey1.pem", key: key("old"), isPrivate: true)]
        local.archivedChains = [chain(for: "old").served]
        #expect(
            try outage(files: local).text(from: origin, at: now).lines.prefix(3) == [
                "OUTAGE api.test: all users of shop locked out since 12:00 UTC",
                "    run     pinwatch rollback api.test  # on web-3",
                "    who     shop 5.0 to 5.11 (100% of users)",
            ])
    }

    @Test func withNoFilesOfTheHostItOffersNoCommand() throws {
        let lines = try outage().text(from: origin, at: now).lines
        #expect(lines[1].hasPrefix("    who "))
        #expect(
            lines.contains {
                $0.contains("If an ACME client renews it, run `pinwatch rollback api.test` on its server.")
            })
    }

    @Test func releasesAreFoldedInTheOrderOfTheirVersions() throws {
        #expect(
            try outage(refusing: [1, 2, 3, 9, 10]).title(at: now)
                == "OUTAGE api.test: shop 5.1 to 5.3, 5.9 and 5.10 (45% of users) locked out since 12:00 UTC")
    }

    @Test func aHoldSaysThatNobodyIsAffectedAndByWhenToFixIt() throws {
        var candidate = Candidate(chain(for: "new"), for: [endpoint], replacing: chain(for: "old", days: -20...69))
        var decision = HookDecision(name: "api.test", key: pin("new"), keepsKey: false, folder: "tls")
        decision.action = .heldBack
        candidate.outcome = HookOutcome(decision, client: "certbot")
        candidate.outcome?.probes = [served(chain(for: "old", days: -20...69))]
        let evaluation = review(.renewal([candidate]), catalog: shop(refusing: Set(0..<12)), at: now).evaluation
        let headline = "HELD api.test: a renewal was stopped; nobody is affected. Fix by 25 March"
        #expect(try alert(ScopeUpdate.ofHook(evaluation, files: "tls")).title(at: now) == headline)
        #expect(
            evaluation.findings.paragraphs(.plain, at: now).filter { $0.first?.isLetter == true } == [
                headline + " [renewal-blocked]"
            ])
    }

    @Test(arguments: [1, 2, 40], [1, 63])
    func noHeadlineIsOver120Characters(hosts: Int, length: Int) throws {
        let alert = try outage(
            refusing: [0, 2, 4, 6, 8, 10], hosts: (0..<hosts).map { "h\($0)".padded(to: length) + ".test" })
        #expect(alert.title(at: now).count <= 120)
        #expect(alert.title(at: now).hasPrefix("OUTAGE h0"))
        #expect(alert.title(at: now).contains("locked out"))
    }

    @Test func onlyARecoveryIsWordedAsOne() throws {
        let finding = try outage(refusing: [11]).findings[0]
        #expect(
            Ending.allCases.map { Alert(.ended($0), finding, at: now).title(at: now) } == [
                "RESOLVED api.test: shop 5.11 (25% of users) can connect again",
                "WAIVED api.test: accepted as it is: shop 5.11 (25% of users) locked out",
                "UNWATCHED api.test: no longer watched; last seen: shop 5.11 (25% of users) locked out",
            ])
    }

    @Test func partsStayUnderTheLimitAndTogetherHoldEveryFinding() throws {
        let alert = try outage(hosts: (0..<30).map { "h\($0).test" })
        let parts = alert.parts(ofBytes: 20_000, atMost: 200, at: now)
        #expect(parts.allSatisfy { $0.json(at: now).compact.utf8.count <= 20_000 })
        #expect(parts.flatMap(\.findings).map(\.id) == alert.findings.flatMap(\.perRelease).map(\.id))
        #expect(Set(parts.map(\.part?.summary)) == [alert.title(at: now)])
        let few = alert.parts(ofBytes: 20_000, atMost: 2, at: now)
        #expect(few.map(\.part?.omitted) == Array(repeating: 360 - few.flatMap(\.findings).count, count: 2))
    }

    @Test func oneHugeFindingIsCutToFit() {
        let finding = Finding(
            .unreachable, addresses: (0..<5000).map { "192.0.2.1:\($0)" }, String(repeating: "\u{1}é", count: 30_000),
            fix: "")
        let parts = Alert(.other, finding, at: now).parts(ofBytes: 20_000, atMost: 200, at: now)
        #expect(parts.map { $0.json(at: now).compact.utf8.count <= 20_000 } == [true])
    }
}

extension String {
    fileprivate func padded(to length: Int) -> String { self + String(repeating: "x", count: max(0, length - count)) }
}

import Checks
import Fixtures
import FoundationEssentials
import Model
import Support
import Testing
import Verdicts
import Wording

struct RuleTests {
    let current = chain(for: "current")

    func problems(_ seen: EndpointEvidence) -> Set<String> { check(seen, with: catalog(soundRelease)).problems }

    @Test func aLockoutNamesItsReleaseAndItsOwner() throws {
        var owned = endpoint
        owned.owner = "platform"
        let finding = try #require(
            check(served(chain(for: "new")), with: catalog(soundRelease) { $0.endpoints = [owned] }).findings.first)
        #expect(finding.headline == "shop 1 (100% of users) is locked out of api.test.")
        #expect(finding.owner == "platform")
    }

    @Test func oneStaleNodeIsALockout() {
        #expect(problems(served(current, chain(for: "new"))) == ["critical lockout", "warning nodes-disagree"])
    }

    @Test(arguments: [(.issuerURL, 1), ([], 0)] as [(Certificate.Traits, Int)])
    func aMissingSecondIntermediateIsNamedIfItIsNoRoot(traits: Certificate.Traits, count: Int) {
        let lower = authority("Lower", issuer: issuer, traits: traits)
        let evaluation = check(served(chain(leaf(key("current"), by: lower), lower)), with: catalog(soundRelease))
        #expect(evaluation.findings(.incompleteChain).map(\.subject) == Array(repeating: "CN=Issuer", count: count))
    }

    @Test(
        arguments: [(-50.0, []), (-70, ["warning renewal-overdue"]), (-80, ["warning expiring"])]
            as [(Double, Set<String>)])
    func ageIsTheSameServedOrOnDisk(start: Double, expected: Set<String>) {
        let aged = chain(for: "current", days: start...start + 90)
        let onDisk = files(issued: aged, nextKey: .kept(key("current")))
        #expect(problems(served(aged, files: onDisk)) == expected)
        #expect(renewal(served(files: onDisk), with: catalog(soundRelease)).problems == expected)
    }

    @Test func anExpiredLineageIsOverdue() {
        let onDisk = files(issued: chain(for: "current", days: -100 ... -10), nextKey: .kept(key("current")))
        #expect(renewal(served(files: onDisk), with: catalog(soundRelease)).problems == ["warning renewal-overdue"])
    }

    @Test func aClientsKeyMustBeItsCertificates() {
        let onDisk = files(issued: current, nextKey: .kept(key("backup"))) {
            $0.key = KeyFile(path: "privkey.pem", key: key("backup"), isPrivate: true)
        }
        #expect(renewal(served(files: onDisk), with: catalog(soundRelease)).problems == ["critical key-mismatch"])
    }

    @Test(
        arguments: [
            (Lineage.NextKey.fresh, ["warning renewal-will-rekey"]), (.unknown, ["warning renewal-unknown"]),
            (.staged(key("backup")), []), (.kept(key("current")), []),
        ] as [(Lineage.NextKey, [String])])
    func theNextKeyIsJudged(nextKey: Lineage.NextKey, expected: [String]) {
        #expect(problems(served(current, files: files(issued: current, nextKey: nextKey))) == Set(expected))
    }

    @Test func aRenewalThatTheHookWouldHoldIsBlockedUntilTheInstalledOneEnds() {
        let installed = chain(for: "current", days: -10...80)
        let onDisk = files(issued: chain(for: "new"), nextKey: .fresh, installed: installed)
        let evaluation = check(served(installed, files: onDisk), with: catalog(soundRelease))
        #expect(evaluation.findings(.renewalBlocked).map(\.deadline) == [installed.leaf.notAfter])
    }

    @Test(arguments: [("current", "Reload the server."), ("new", "Do not reload the server")])
    func aReloadIsAdvisedOnlyIfItIsSafe(key: String, advice: String) {
        let seen = served(chain(for: "current", days: -10...80), files: files(issued: chain(for: key), nextKey: .fresh))
        #expect(
            check(seen, with: catalog(soundRelease)).findings(.notDeployed).map { $0.fix.hasPrefix(advice) } == [true])
    }

    @Test func aPinnedHostWithNoLineageIsANoteUnlessItsOwnFileLacksIt() {
        var named = endpoint
        named.renewals = ["other.conf"]
        let listed = catalog(soundRelease) { $0.endpoints = [named] }
        #expect(renewal(with: listed).findings.map(\.code) == [.noLineage])
        #expect(
            renewal(with: listed, gaps: [Gap(.noLineage, endpoint: named.name)]).problems == [
                "warning renewal-unknown"
            ])
    }

    @Test func aChangeOfAPinnedKeyWarnsOnceAndIsRemembered() throws {
        func evaluation(_ key: String, after memory: ChainMemory) -> Evaluation {
            var evidence = Survey(.everything, endpoints: [served(chain(for: key))])
            evidence.histories[endpoint.name] = EndpointHistory(memory: memory, openChanges: [])
            return evaluate(evidence, catalog: catalog(soundRelease), at: now)
        }
        let baseline = try #require(evaluation("current", after: ChainMemory()).drifts[endpoint.name]?.memory)
        let changed = evaluation("backup", after: baseline)
        #expect(changed.problems == ["warning key-changed"])
        #expect(evaluation("backup", after: try #require(changed.drifts[endpoint.name]?.memory)).problems.isEmpty)
    }

    @Test(arguments: [(8, 0), (9, 1)])
    func nineFailuresInTenAreAMassFailure(failures: Int, count: Int) {
        let seen = (0..<10).map { served($0 < failures ? nil : current, at: Endpoint(HostPort(api, port: 1000 + $0))) }
        #expect(
            evaluate(Survey(.everything, endpoints: seen), catalog: catalog(soundRelease), at: now).findings(
                .massFailure
            ).count == count)
    }

    @Test func aSetWithNoBackupIsNotSigned() {
        func decision(_ seen: EndpointEvidence, _ set: Release) -> String {
            review(.pinSet(served: [seen]), catalog: catalog(set), at: now).decision.name
        }
        #expect(decision(served(current), release("1", source(["current"]))) == "hold")
        #expect(decision(served(current), soundRelease) == "safe")
        #expect(decision(served(nil), soundRelease) == "unknown")
    }

}

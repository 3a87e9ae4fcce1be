import Checks
import Fixtures
import Model
import Support
import Testing
import Verdicts

struct GapTests {
    let sound = served(chain(for: "current"))

    func waiving(_ codes: FindingCode...) -> (inout ReleaseCatalog.Settings) -> Void {
        { $0.waivers = codes.map { Waiver(code: $0, reason: "known") } }
    }

    @Test func aSoundSetUpIsQuiet() {
        let evaluation = check(sound, with: catalog(soundRelease))
        #expect(evaluation.findings.isEmpty)
        #expect(evaluation.gaps.isEmpty)
        #expect(evaluation.status() == .ok)
    }

    @Test(arguments: [unreadableSource, sourceWithoutPins, crashingSource])
    func unknownPinsAreNeverFineWhateverIsWaived(source: PinSource) {
        let waived = catalog(release("1", source), adjust: waiving(.pinsUnreadable, .pinsMissing, .configRejected))
        let results = [
            check(sound, with: waived), check(sound, with: waived, extent: .namedHosts), renewal(sound, with: waived),
            evaluate(forecastOf: [sound], machines: nil, catalog: waived, from: now),
            evaluate(logsOf: [sound], gaps: [], catalog: waived, at: now),
            review(.rotation([], served: [sound]), catalog: waived, at: now).evaluation,
        ]
        #expect(results.map { $0.exitCode(failOn: .critical) } == [1, 1, 1, 1, 1, 1])
    }

    @Test func aGapThatNoRuleReportsIsNotFine() {
        #expect(check(sound, with: catalog(soundRelease), gaps: [Gap(.nextKeyUnknown)]).status() == .warning)
    }

    @Test func anAddressThatFailedIsNeverFineWhateverIsWaived() {
        let evaluation = check(
            served(chain(for: "current"), nil), with: catalog(soundRelease, adjust: waiving(.unreachable)))
        #expect(evaluation.exitCode(failOn: .critical) == 1)
        #expect(!evaluation.isServedSafely)
    }

    @Test(arguments: [(0.5, 0), (1.5, 1)] as [(Double, Int32)])
    func unknownUsersWithinTolerateAreOnlyANote(share: Double, exitCode: Int32) {
        let evaluation = check(
            sound, with: catalog(soundRelease, release("0", unreadableSource, share: share, tolerate: 1)))
        #expect(evaluation.exitCode(failOn: .warning) == exitCode)
        #expect(evaluation.findings(.pinsUnreadable).count == 1)
    }

    @Test func unknownAndRefusedUsersShareOneTolerance() {
        let both = catalog(
            soundRelease, release("0", unreadableSource, share: 0.6, tolerate: 1),
            release("0.1", source(["lost", "gone"]), share: 0.6, tolerate: 1))
        let evaluation = check(sound, with: both)
        #expect(evaluation.problems == ["warning pins-unreadable"])
        #expect(evaluation.exitCode(failOn: .critical) == 1)
    }

    @Test func anOpenQuestionIsAWarningThatCanBeWaived() {
        let gaps = [Gap(.reloadRefused(cause: "the config is empty"))]
        #expect(check(sound, with: catalog(soundRelease), gaps: gaps).problems == ["warning reload-refused"])
        #expect(check(sound, with: catalog(soundRelease), gaps: gaps).exitCode(failOn: .critical) == 0)
        #expect(check(sound, with: catalog(soundRelease, adjust: waiving(.reloadRefused)), gaps: gaps).status() == .ok)
    }

    @Test func aMinorGapIsANote() {
        var seen = sound
        seen.skippedAddresses = ["[2001:db8::1]:443"]
        let evaluation = check(seen, with: catalog(soundRelease))
        #expect(evaluation.findings.map(\.code) == [.addressSkipped])
        #expect(evaluation.status() == .ok)
    }

    static let error = InputError(file: "file", "is empty")

    @Test(arguments: [
        (Gap.Cause.unreadable(.renewal, error), FindingCode.renewalUnknown),
        (.unreadable(.roots, error), .fileUnreadable),
        (.unreadable(.spareKey, error), .fileUnreadable), (.unreadable(.installFolder, error), .fileUnreadable),
        (.unreadable(.stateFile, error), .stateUnusable), (.notInstalled(error), .hookFailed),
        (.alertNotSent(error), .alertNotSent),
    ])
    func aJobThatCouldNotBeDoneIsAFindingAndAnError(cause: Gap.Cause, code: FindingCode) {
        let evaluation = check(sound, with: catalog(soundRelease), gaps: [Gap(cause)])
        #expect(evaluation.findings.map(\.code) == [code])
        #expect(evaluation.errors == [GapTests.error])
        #expect(evaluation.exitCode(failOn: .critical) == 3)
    }

    @Test func theDaemonsPartsAddUpToOneCheck() {
        let troubled = catalog(release("1", source(["lost"])), release("2", sourceWithoutPins))
        let round = check(sound, with: troubled, extent: .batch)
        let review = evaluate(appsOf: troubled, searched: [], gaps: [], at: now)
        let joined = Evaluation(
            joining: round.endpoints, general: round.general + review.general, catalog: troubled, at: now)
        #expect(joined.findings.map(\.id) == check(sound, with: troubled).findings.map(\.id))
        #expect(joined.problems == ["critical lockout", "critical pins-missing", "warning no-backup-pin"])
    }

    @Test func anEndpointThatAwaitsItsFirstProbeIsNotFine() {
        #expect(check(EndpointEvidence(pending: endpoint, at: now), with: catalog(soundRelease)).status() == .warning)
    }
}

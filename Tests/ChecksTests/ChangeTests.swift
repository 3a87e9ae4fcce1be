import Checks
import Fixtures
import FoundationEssentials
import Model
import Testing
import Verdicts

struct ChangeTests {
    func decision(_ change: Change, _ source: PinSource) -> String {
        review(change, catalog: catalog(release("1", source)), at: now).decision.name
    }

    @Test(arguments: [
        (source(["Root", "spare"]), "hold"), (source(["current", "backup"]), "safe"), (unreadableSource, "unknown"),
        (sourceWithoutPins, "unknown"), (crashingSource, "unknown"),
    ])
    func aPrivateAuthorityKeepsAKeyThatIsPinnedOrMayBe(source: PinSource, expected: String) {
        #expect(decision(.authority(root, successors: [otherRoot]), source) == expected)
        #expect(decision(.authority(root, successors: [root]), source) == "safe")
    }

    @Test func aWriteIsNotDeniedForUnknownPinsIfThereIsNothingToKeep() {
        let new = Change.chain(Candidate(chain(for: "new"), for: [endpoint]))
        #expect(decision(.write(new, isPinned: false, isChange: false), unreadableSource) == "no-worse")
        #expect(decision(.write(new, isPinned: false, isChange: true), unreadableSource) == "unknown")
        #expect(decision(.write(new, isPinned: true, isChange: false), source(["current"])) == "hold")
    }

    @Test(arguments: [("current", "safe"), ("new", "hold")]) func everyWayInGetsOneDecision(
        key: String, expected: String
    ) {
        let candidate = Candidate(chain(for: key), for: [endpoint])
        let changes: [Change] = [
            .chain(candidate), .renewal([candidate]), .pair(candidate), .rotation([candidate], served: []),
            .write(.chain(candidate), isPinned: true, isChange: true),
        ]
        #expect(Set(changes.map { decision($0, source(["current", "backup"])) }) == [expected])
    }
}

import Checks
import Fixtures
import FoundationEssentials
import Model
import Support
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

    @Test func aBundledAuthorityKeepsItsKeyWhateverElseIsPinned() {
        var anchors = Anchors(place: Place("app"))
        anchors.bundled = [root: false]
        let bundling = source(["current", "backup"], client: .android) { $0.anchors = anchors }
        #expect(decision(.authority(root, successors: [otherRoot]), bundling) == "hold")
    }

    @Test func anAuthorityKeepsItsKeyForHostsThatNobodyWatches() {
        let replaced = Change.authority(root, successors: [otherRoot])
        #expect(decision(replaced, source(["Root", "spare"], host: "*.api.test")) == "hold")
        var unwatched = endpoint
        unwatched.isWatched = false
        let listing = catalog(release("1", source(["Root", "spare"]))) { $0.endpoints = [unwatched] }
        #expect(review(replaced, catalog: listing, at: now).decision.name == "hold")
    }
}

import Checks
import Fixtures
import FoundationEssentials
import Model
import Support
import Testing
import Verdicts
import Wording

struct AnswerTests {
    static let error = InputError(file: "file", "is empty")

    let sound = served(
        chain(for: "current"), files: files(issued: chain(for: "current"), nextKey: .kept(key("current"))))

    func answer(to finding: Finding, at seen: EndpointEvidence, with catalog: ReleaseCatalog = catalog(soundRelease))
        -> String
    {
        name(of: Answers(check(seen, with: catalog).endpoints[0]).answer(to: finding))
    }

    func name(of answer: Answer) -> String {
        switch answer {
        case .pass: "pass"
        case .fail: "fail"
        case .unknown: "unknown"
        case .notApplicable: "not applicable"
        }
    }

    func finding(_ code: FindingCode) -> Finding {
        Finding(code, endpoint: endpoint.name, release: soundRelease.info, subject: "earlier", "It was so.", fix: "")
    }

    @Test(arguments: FindingCode.allCases) func eachCheckPassesOnlyOnWhatItHasSeen(code: FindingCode) {
        let earlier = finding(code)
        #expect(answer(to: earlier, at: sound) == "pass")
        #expect(name(of: Answers([earlier], catalog: catalog(soundRelease)).answer(to: earlier)) == "fail")
        #expect(answer(to: earlier, at: EndpointEvidence(pending: endpoint, at: now)) == "unknown")
        #expect(answer(to: earlier, at: sound, with: catalog(release("1", unreadableSource))) == "unknown")
        #expect(answer(to: earlier, at: served(nil, files: sound.files)) == (code == .unreachable ? "pass" : "unknown"))
    }

    @Test(arguments: [
        (Gap.Cause.unreadable(.renewal, error), FindingCode.renewalWillRekey),
        (.lineageSkipped(error), .renewalOverdue),
        (.unreadable(.installFolder, error), .notDeployed), (.unreadable(.spareKey, error), .backupNotPinned),
        (.unreadable(.earlierKeys, error), .pinsUnreadable), (.nextKeyUnknown, .lifetimeCut),
        (.renewalWindowUnknown, .renewalMoved), (.remoteSetUnknown, .killSwitch),
    ])
    func aGapLeavesOpenOnlyTheChecksThatNeedItsInput(cause: Gap.Cause, code: FindingCode) {
        var seen = sound
        seen.files.gaps = [Gap(cause, endpoint: endpoint.name)]
        #expect(answer(to: finding(code), at: seen) == "unknown")
        #expect(answer(to: finding(.nodesDisagree), at: seen) == "pass")
    }

    @Test func aCheckOfWhatHasLeftTheConfigDoesNotApply() {
        #expect(answer(to: finding(.renewalWillRekey), at: served(chain(for: "current"))) == "not applicable")
        #expect(
            answer(to: finding(.lockout), at: sound, with: catalog(release("2", source(["current"]))))
                == "not applicable"
        )
    }

    @Test func anotherMachinesReleasesAreNotLookedForHere() {
        var reported = finding(.lockout)
        reported.machine = "web"
        #expect(name(of: Answers([], catalog: catalog()).answer(to: reported)) == "pass")
    }

    @Test func aLockoutByDevicesEndsAsMendedAtAHostThatIsNotPinned() {
        let elsewhere = catalog(release("1", source(["current"], host: "other.test"), share: 100))
        var lockout = finding(.lockout)
        #expect(answer(to: lockout, at: sound, with: elsewhere) == "not applicable")
        lockout.obstacle = .devices
        #expect(answer(to: lockout, at: sound, with: elsewhere) == "pass")
    }
}

import Fixtures
import Model
import Support
import Testing
import Verdicts

/// Releases that differ only in pins that are not in the chain are judged once.
struct SharedJudgingTests {
    @Test(arguments: 0..<40 as Range<UInt64>) func eachCohortGetsTheVerdictThatItWouldGetAlone(seed: UInt64) {
        var random = SeededRandom(state: seed)
        let names = ["current", "backup", "other", "Issuer", "Root", "Other Root", "sha1 current"]
        let client = [Client.android, .apple, .okHttp, .trustKit, .curl, .generic].randomElement(using: &random)!
        let releases = (0..<30).map { number in
            let keys = (0..<2).map { _ in names.randomElement(using: &random)! }
            let level = [DeclaredPin.Level.leaf, .ca].randomElement(using: &random)!
            let pins = source(keys, host: number % 7 == 0 ? "www.test" : "api.test", client: client, level: level) {
                $0.place = Place("app \(number)", line: number + 1)
                $0.expires = number % 5 == 0 ? Day("2026-01-01") : nil
            }
            return release("\(number)", pins, roots: .system).on(
                number % 3 == 0 ? [] : .range("android-12..") + .range("ios-16.."))
        }
        let whole = ReleaseCatalog(releases: releases, settings: ReleaseCatalog.Settings(roots: .system))
        for chain in [publicChain(), publicChain(leaf(key("other")), in: stores("android-14..", "ios-17.."))] {
            let judged = JudgedEndpoint(served(chain), catalog: whole, at: now)
            #expect(judged.pinningCohorts == whole.cohorts.filter { $0.release.constrains(api) })
            for shared in judged.observations[0].verdicts {
                let (own, alone) = (shared.result, shared.cohort.verdict(host: api, chain: chain, at: now).result)
                #expect(
                    (own.outcome, own.reason, own.detail, own.matched, own.pinned, own.place) == (
                        alone.outcome, alone.reason, alone.detail, alone.matched, alone.pinned, alone.place
                    ))
                #expect(own.dissent?.result.place == alone.dissent?.result.place)
            }
        }
    }
}

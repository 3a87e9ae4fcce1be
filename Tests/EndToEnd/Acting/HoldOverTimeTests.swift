import Foundation
import Lab
import Model
import Support
import System
import Testing

@testable import Samples

/// How a hold that does not mend itself backs off, and how it ends.
struct HoldOverTimeTests {
    @Test func aHoldForAnotherCauseBacksOffUntilAnAcceptedRenewal() throws {
        let host = try FiledSite(days: -65...25).guarded()
        let conf = try host.scratch.read(FiledSite.conf)
        try host.renew(to: try host.underStrangeRoot())
        let paused = try host.scratch.read(FiledSite.conf)
        #expect(paused.contains(/renew_before_expiry = 55[23] hours/), "\(paused)")
        #expect(paused.contains("[acme_renewal_info]\nari_retry_after = "))
        #expect(!paused.contains("autorenew"))
        try host.renew(to: try host.sameKey())
        #expect(try host.scratch.read(FiledSite.conf).replacing("[acme_renewal_info]\n", with: "") == conf)
    }

    @Test func theTimerLetsAHoldGoAheadOnTheDayInItsHeadline() throws {
        let host = try FiledSite(days: -85...5)
        try host.configure(pins: "[\(inline([host.site.issuer.pin, strayPin()], "level: any"))]")
        let sibling = try host.site.root.issue(.authority("Test Issuing 2"))
        let moved = [try sibling.issue(.server(["api.test"]), key: host.site.leaf.key), sibling]
        let day = try host.shell("date -u -d '+84 hours' '+Fix by %-d %B'").trimmed
        #expect(try host.guarded().renew(to: moved).contains(day))
        try host.shell("faketime -f +3d pinwatch hook --follow-up")
        #expect(try host.has(host.first))
        #expect(try host.shell("faketime -f +4d pinwatch hook --follow-up").contains("api.test has gone ahead"))
        #expect(try host.has(moved))
        #expect(host.told == ["HELD", "AT-RISK"])
    }

    @Test func aChainThatNobodyTrustsWaitsUntilTheLastMinutes() throws {
        let host = try FiledSite(days: -85...5).guarded()
        let strange = try host.underStrangeRoot()
        try host.renew(to: strange)
        try host.shell("faketime -f +119h pinwatch hook --follow-up")
        #expect(try host.has(host.first))
        try host.shell("faketime -f +7185m pinwatch hook --follow-up")
        #expect(try host.has(strange))
    }

    @Test func aHeldPairThatEndsWithTheOneInUseNeverGoesAhead() throws {
        let host = try FiledSite(days: 0...90).guarded()
        try host.renew(to: try host.site.renewed())
        try host.shell("faketime -f +2155h pinwatch hook --follow-up; faketime -f +2155h pinwatch hook api.test || :")
        #expect(try host.has(host.first))
    }

    @Test func aRepeatedHoldIsOneAlert() throws {
        let host = try FiledSite().guarded()
        let strange = try host.underStrangeRoot()
        for _ in 0..<3 {
            try host.renew(to: [try strange[1].issue(.server(["api.test"]), key: host.site.leaf.key), strange[1]])
        }
        #expect(host.told == ["HELD"])
    }

    @Test func closeToExpiryARenewalIsNotHeld() throws {
        let host = try FiledSite(days: -89...0.25)
        try host.shell("install \(repository)/systemd/certbot-deploy-hook \(FiledSite.hooks)/+pinwatch")
        let stray = try host.site.renewed()
        try host.renew(to: stray)
        #expect(try host.has(stray))
        #expect(!host.told.isEmpty)
    }

    @Test func aRenewalThatCannotBeServedAtItsDeadlineHasNotGoneAhead() throws {
        let host = try FiledSite(days: -85...5)
        let pins = "[\(inline([host.site.issuer.pin, strayPin()], "level: any"))]"
        try host.configure(pins: pins)
        let sibling = try host.site.root.issue(.authority("Test Issuing 2"))
        try host.guarded().renew(to: [try sibling.issue(.server(["api.test"]), key: host.site.leaf.key), sibling])
        try host.configure(pins: pins, endpoint: "install_to: ../../tls, then: 'false'")
        let said = try host.shell("faketime -f +4d pinwatch hook --follow-up 2>&1 || echo exit $?")
        #expect(said.contains("was not put in service"))
        #expect(said.contains("exit 3"))
    }
}

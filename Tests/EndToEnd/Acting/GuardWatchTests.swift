import Lab
import Support
import System
import Testing

@testable import Samples

/// What the timer sees of a guard, and what renewals do when pinwatch or its config is not there.
struct GuardWatchTests {
    let host = try! FiledSite()

    @Test func checkFindsALineageThatTheConfigDoesNotName() throws {
        #expect(try host.json("check").problems == ["warning renewal-will-rekey"])
        try host.guarded()
        #expect(try host.json("check").problems == [])
    }

    @Test func oneThatThisUserMayNotReadIsInfo() throws {
        try host.shell("chmod 0 \(FiledSite.home)/live \(FiledSite.home)/archive")
        defer { _ = try? host.shell("chmod 700 \(FiledSite.home)/live \(FiledSite.home)/archive") }
        let result = try host.scratch.withoutPrivilege("check --format json", environment: host.environment)
        #expect(result.code == 0, "\(result.out)")
        #expect(result.findings("files-skipped").count == 1)
    }

    @Test(arguments: [
        ("rm \(FiledSite.hooks)/+pinwatch", "does not run the hook"),
        ("chmod -x \(FiledSite.hooks)/+pinwatch", "does not run the hook"),
        ("echo no-directory-hooks = true >\(FiledSite.home)/cli.ini", "does not run the hook"),
        ("install /bin/true \(FiledSite.hooks)/+copy", "before pinwatch's hook"),
        ("sed -i 's#^pinwatch=.*#pinwatch=/gone/pinwatch#' \(FiledSite.hooks)/+pinwatch", "which is not there"),
    ])
    func aGuardThatIsGoneOrOutrunIsReported(damage: String, message: String) throws {
        try host.guarded().shell(damage)
        let findings = try host.json("check --notify").findings("hook-ineffective")
        #expect(findings.map { $0["message"].text.contains(message) } == [true], "\(findings)")
        #expect(host.told == ["AT-RISK"])
    }

    @Test func aRefusedPairThatGotPastItIsCritical() throws {
        try host.guarded().issue(try host.site.renewed())
        #expect(try host.json("check").problems.contains("critical hook-ineffective"))
    }

    @Test func withoutPinwatchARenewalFlowsWithKeyReuseOn() throws {
        try host.shell("printf '#!/bin/sh\\ntouch ran\\n' | install /dev/stdin \(FiledSite.hooks)/reload")
        try host.guarded().shell("sed -i 's#^pinwatch=.*#pinwatch=/gone/pinwatch#' \(FiledSite.hooks)/+pinwatch")
        let renewed = try host.sameKey()
        try host.renew(to: renewed)
        #expect(try host.has(renewed))
        #expect(Files.exists(host.scratch["ran"]))
        #expect(try host.scratch.read(FiledSite.conf).lines.contains("reuse_key = True"))
    }

    @Test func theHookAndTheTimerUseTheLastGoodConfig() throws {
        try host.guarded().shell("echo 'intervall: 5m' >>\(UnguardedHost.config)")
        #expect(try host.pinwatch("check").code == 3)
        let timer = try host.pinwatch("check --notify")
        #expect(timer.code == 3)
        #expect(timer.out.contains("pin matched"))
        #expect(host.told == ["BLIND"])

        let backup = try host.site.renewed(key: host.site.backup)
        try host.renew(to: backup)
        try host.renew(to: try host.site.renewed())
        #expect(try host.has(backup))
        #expect(host.told.contains("HELD"))
    }

    @Test(arguments: [
        (UnguardedHost.config, "", "var/lib/pinwatch/state.db"), ("etc/own/pinwatch.yaml", "", "etc/own/state.db"),
        (UnguardedHost.config, "STATE_DIRECTORY=$PWD/unit", "unit/state.db"),
    ])
    func stateHasItsUsualPlace(config: String, variable: String, state: String) throws {
        try host.shell("mkdir etc/own; cp \(UnguardedHost.config) etc/own")
        try host.shell("\(variable) pinwatch check --config \(config) || :")
        #expect(try host.shell("find . -name state.db") == "")
        try host.shell("\(variable) pinwatch check --notify --config \(config) || :")
        #expect(try host.shell("find . -name state.db -printf '%P %m'") == state + " 600")
    }
}

import Foundation
import Lab
import Model
import Support
import Testing

@testable import Samples

struct KeySwitchTests {
    @Test(
        arguments: [
            (UnguardedHost.Client.certbot, false), (.currentCertbot, true), (.lego, true), (.lego, false),
            (.dehydrated, true),
        ].filter(\.0.isInThisRun))
    func aPinnedClientIsNeverRefusedDuringARotation(client: UnguardedHost.Client, isGuarded: Bool) throws {
        let host = try UnguardedHost(client)
        if isGuarded { try host.succeed("guard --apply") }
        let curl =
            "curl -sS --cacert roots.pem --pinnedpubkey '\(host.curlPins)' --connect-to ::127.0.0.1:\(host.port) https://api.test/"
        let poller = try host.scratch.start(["sh", "-c", "until [ -e stop ]; do \(curl); echo $?; sleep 0.05; done"])
        try host.succeed("drill api.test --key backup.key")
        try host.succeed("rotate api.test --to backup.key")
        try host.succeed("check --state var/lib/pinwatch/state.db --fail-on critical")
        try host.succeed("rotate switch api.test --key backup.key")
        #expect(try host.json("check").findings("key-changed").texts("severity") == ["info"])
        try host.waitUntilServing(host.pins[1])
        let switched = try host.clientsLeaf()
        #expect(try host.renew().code == 0)
        #expect(try host.clientsLeaf() != switched && host.pin(host.files.chain) == host.pins[1])
        try host.scratch.shell("touch stop")
        let codes = try poller.wait().out.lines.dropLast()
        // A reload may drop a connection that has only just been accepted. 60 and 90 are curl's codes for a refusal.
        #expect(codes.contains("0") && !codes.contains("60") && !codes.contains("90"))

        try host.scratch.write(
            "app.sh", "curl --pinnedpubkey 'sha256//\(host.pins[0]);sha256//\(strayPin())' https://api.test/\n")
        try host.succeed("rollback api.test")
        try host.waitUntilServing(host.pins[0])
    }

    @Test func aKeyOfAnotherTypeIsKeptByCertbot() throws {
        let host = try UnguardedHost()
        try host.shell(
            "echo 'renew-hook = true own' >etc/letsencrypt/cli.ini; mkdir -p root/.config; ln -s $PWD/etc/letsencrypt root/.config"
        )
        let key = try LabKey(.rsa(bits: 3072))
        try host.scratch.write("rsa.key", key.pem)
        try host.scratch.write(
            "app.sh", "curl --pinnedpubkey '\(host.curlPins);sha256//\(key.pin)' https://api.test/\n")
        try host.succeed("rotate switch api.test --key rsa.key")
        #expect(try host.renew().code == 0 && host.pin(host.files.chain) == key.pin.base64)

        try host.reload()
        try host.scratch.write("app.sh", "curl --pinnedpubkey '\(host.curlPins)' https://api.test/\n")
        try host.succeed("rollback api.test")
    }

    @Test func dehydratedsOrderHasItsStartupHook() throws {
        let host = try UnguardedHost(.dehydrated, pebble: ["PEBBLE_AUTHZREUSE": "0"])
        let ready = host.scratch["ready"]
        try host.scratch.write(
            "etc/hook",
            "#!/bin/sh\ncase $1 in startup_hook) touch \(ready);; deploy_challenge) ls \(ready) >&2;; exit_hook) rm \(ready);; esac\n"
        )
        try host.shell("chmod +x etc/hook; echo HOOK=$PWD/etc/hook >>etc/dehydrated/config")
        try host.succeed("rotate switch api.test --key backup.key")
    }

    @Test func nothingChangesForAnUnpinnedKeyOrWithTheCADown() throws {
        let host = try UnguardedHost()
        try host.scratch.write("stray.key", try LabKey().pem)
        let before = try host.snapshot()
        host.pebble = nil
        #expect(try host.pinwatch("rotate switch api.test --key stray.key").code == 2)
        #expect(try host.pinwatch("rotate switch api.test --key backup.key").code == 3)
        #expect(try host.snapshot() == before)
    }

    @Test func aSwitchThatNoAddressShowsIsUndone() throws {
        let host = try UnguardedHost()
        let before = try host.snapshot()
        let result = try host.pinwatch("rotate switch api.test --key backup.key --connect 127.0.0.1:\(try freePort())")
        #expect(result.code == 3 && result.err.contains("The files are as they were"))
        #expect(try host.snapshot() == before)
        try eventually("the old key is served") { try host.servedPin() == host.pins[0] }
    }

    @Test func aSlowOrderHasTheSchedulesSettingsStopsNoRollbackAndEndsWithCtrlC() throws {
        let host = try FiledSite()
        try host.scratch.write("backup.key", host.site.backup.pem)
        try host.scratch.write(
            "bin/certbot", "#!/bin/sh\necho \"$$ $TOKEN $*\" >\(host.scratch["seen"])\nexec sleep 600\n")
        try host.scratch.write("etc/certbot.env", "TOKEN=abc\n")
        try host.scratch.write(
            "etc/systemd/system/own.service",
            "[Service]\nEnvironmentFile=\(host.scratch["etc/certbot.env"])\nExecStart=\(host.scratch["bin/certbot"]) renew --preferred-challenges dns\n"
        )
        try host.shell("chmod +x bin/certbot")
        let order = try host.scratch.start(
            [pinwatchPath, "rotate", "switch", "api.test", "--key", "backup.key"], environment: host.environment)
        try eventually("certbot runs: \(order.err)") { (try? host.scratch.read("seen"))?.hasSuffix("\n") == true }
        let seen = try host.scratch.read("seen")
        #expect(seen.contains(" abc renew --preferred-challenges dns "))
        #expect(try host.pinwatch("rollback api.test").code == 0)

        order.send(SIGINT)
        #expect(try order.wait().code == 3)
        #expect(kill(pid_t(seen.prefix { $0 != " " }) ?? 0, 0) != 0)
        #expect(try host.shell("grep -rlF -- \"$(sed -n 2p backup.key)\" .") == "./backup.key\n")
        #expect(try host.json("history").json["entries"].list.texts("code").contains("rotate-switch"))
    }
}

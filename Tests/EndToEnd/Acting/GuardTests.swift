import Foundation
import Lab
import Support
import System
import Testing

@testable import Samples

struct GuardTests {
    @Test(arguments: [UnguardedHost.Client.certbot, .lego, .dehydrated])
    func itPlansAppliesAndUndoes(client: UnguardedHost.Client) throws {
        let host = try UnguardedHost(client)
        if client == .lego {
            try host.shell(
                "sed -i \"s/ renew/ --pfx.pass hunter2 & --renew-hook '\\/bin\\/true hunter2'/\" etc/cron.d/lego")
        }
        let before = try host.snapshot()
        let plan = try host.succeed("guard").out
        #expect(plan.contains("Nothing was found that reloads nginx after a renewal of api.test, so the guard does."))
        #expect(!plan.contains("hunter2"))
        #expect(try host.snapshot() == before)

        #expect(try host.succeed("guard --apply").out.contains("put the accepted pair back in place of a refused one."))
        let guarded = try host.snapshot()
        #expect(try host.json("guard api.test --apply").json["result"] == "unchanged")
        #expect(try host.snapshot() == guarded)
        let entries = try host.json("history").json["entries"].list
        #expect(entries.texts("code") == ["guard"])
        #expect(entries[0]["message"].text.contains("By operator as "))

        try host.succeed("guard --undo")
        #expect(try host.snapshot() == before)
        #expect(try host.json("guard --undo").json["result"] == "unchanged")
    }

    @Test func undoKeepsWhatWasChangedSinceAndEndsAPause() throws {
        let host = try FiledSite(days: -65...25)
        let conf = try host.scratch.read(FiledSite.conf)
        try host.guarded().shell("echo '# later' >>\(FiledSite.conf)")
        try host.renew(to: try host.underStrangeRoot())
        try host.shell("pinwatch guard --undo")
        #expect(try host.scratch.read(FiledSite.conf) == conf + "# later\n[acme_renewal_info]\n")
    }

    @Test func undoKeepsAFlagThatWasAddedToLegosCommand() throws {
        let host = try UnguardedHost(.lego)
        let line = try host.scratch.read("etc/cron.d/lego")
        try host.succeed("guard --apply")
        try host.shell("sed -i 's/--http /--http --pem /' etc/cron.d/lego")
        try host.succeed("guard --undo")
        #expect(try host.scratch.read("etc/cron.d/lego") == line.replacing("--http ", with: "--http --pem "))
    }

    @Test func undoLeavesAFolderThatTheConfigNames() throws {
        let host = try FiledSite()
        try host.configure(endpoint: "install_to: \(host.scratch["envoy"])")
        #expect(try host.guarded().shell("pinwatch guard --undo").contains("envoy stays"))
        #expect(try host.scratch.read("envoy/fullchain.pem") == host.first.pem)
    }

    @Test(arguments: [
        (
            "sed -i 's/acme_directory: none/then: \"false\"/' \(UnguardedHost.config)",
            "the command given as `then` exited"
        ),
        ("echo no-directory-hooks = true >\(FiledSite.home)/cli.ini", "would not run the hook"),
        ("echo new-key = true >\(FiledSite.home)/cli.ini", "may still make a new key"),
        ("install /bin/true \(FiledSite.hooks)/+copy", "before pinwatch's hook"),
        (
            "printf '#!/bin/sh\\npinwatch hook --force\\n' | install /dev/stdin \(FiledSite.hooks)/own",
            "Take --force out of"
        ),
    ])
    func aFailureUndoesEverything(sabotage: String, cause: String) throws {
        let host = try FiledSite()
        try host.shell(sabotage)
        let list = "find etc -type f | sort | xargs sha256sum"
        let before = try host.shell(list)
        let result = try host.pinwatch("guard --apply")
        #expect(result.code == 3)
        #expect(result.err.contains(cause), "\(result.err)")
        #expect(try host.shell(list) == before)
    }

    @Test func aPairThatLocksUsersOutIsNotGuardedAsItIs() throws {
        let host = try FiledSite()
        try host.issue(try host.site.renewed())
        let result = try host.pinwatch("guard --apply")
        #expect(result.code == 2)
        #expect(result.out.contains("pinwatch rollback api.test"))
    }

    @Test func withUnknownPinsOnlyTheServedKeyIsKept() throws {
        let host = try FiledSite()
        try host.configure(pins: "moved/Info.plist")
        try host.issue(try host.site.renewed())
        #expect(try host.pinwatch("guard api.test --apply").code == 2)
        try host.issue(try host.sameKey())
        #expect(try host.pinwatch("guard api.test --apply").out.contains("it holds back every new key or root"))
    }

    @Test(arguments: [
        ("", true), ("metrics_file: pinwatch.prom", false), ("alerts: [{ type: command, command: 'true' }]", false),
        ("alerts: [{ type: command, command: 'true', match: { host: other.test } }]", true),
        ("alerts: [{ type: webhook, url_env: ONLY_IN_THE_SHELL }]", true),
    ])
    func itSaysIfNobodyWouldBeToldOfAHold(rest: String, isSilent: Bool) throws {
        let host = try FiledSite()
        try host.configure(rest)
        let said = try host.shell("ONLY_IN_THE_SHELL=http://127.0.0.1:1/ pinwatch guard --apply")
        #expect(said.contains("Nobody would be told of a hold") == isSilent, "\(said)")
    }

    @Test(arguments: [
        "sed -i '1i privkey = /gone/letsencrypt/live/api.test/privkey.pem' \(FiledSite.conf)",
        "echo \"0 3 * * * root docker run -v $PWD/\(FiledSite.home):/etc/letsencrypt certbot/certbot renew\" >etc/crontab",
    ])
    func aClientInAContainerGetsARecipeThatWorks(sign: String) throws {
        let host = try FiledSite()
        try host.shell(sign)
        let result = try host.pinwatch("guard --apply")
        #expect(result.code == 3)
        let command = try #require(result.err.firstMatch(of: /`(pinwatch hook .*)`/)?.1, "\(result.err)")
        try host.issue(try host.site.renewed())
        try host.shell("\(command) || [ $? = 2 ]")
        #expect(try host.has(host.first))
    }

    @Test func aThirdPartysInstallerStays() throws {
        let host = try FiledSite()
        try host.shell("echo 'installer = cdn:installer' >>\(FiledSite.conf)")
        #expect(try host.guarded().scratch.read(FiledSite.conf).lines.contains("installer = cdn:installer"))
    }

    @Test func theProgramMayHaveAnotherNameAndNoOutput() throws {
        let host = try FiledSite()
        try host.shell("cp \(pinwatchPath) pw; ./pw guard --apply >&-")
        #expect(try host.json("check").problems == [])
    }

    @Test func noCopyOfAKeyIsMoreOpenThanTheOriginal() throws {
        let host = try FiledSite()
        try host.configure(endpoint: "install_to: \(host.scratch["tls"])")
        try host.shell("chmod 644 \(FiledSite.live)/privkey.pem; chmod 700 \(FiledSite.home)/{live,archive}")
        try host.guarded().renew(to: try host.site.renewed())
        try host.shell("pinwatch rollback api.test")
        let open = "find . -mindepth 1 -type d ! -perm -o=x -prune -o -type f -perm -o=r -print"
        #expect(try host.shell("\(open) | xargs grep -l 'PRIVATE KEY'") == "./site.key\n")
    }

    @Test(arguments: ["guard --apply", "rollback api.test"])
    func aCommandWaitsForTheClientsLock(command: String) throws {
        let host = try FiledSite()
        let script =
            "import fcntl, sys, time; file = open(sys.argv[1], 'w'); fcntl.lockf(file, fcntl.LOCK_EX); print(flush=True); time.sleep(600)"
        let certbot = try host.scratch.start(["python3", "-c", script, FiledSite.home + "/.certbot.lock"])
        try eventually("the lock is taken") { !certbot.out.isEmpty }
        let action = try host.scratch.start(["sh", "-c", "exec pinwatch " + command], environment: host.environment)
        try eventually("it says that it waits") { action.err.contains("waiting for certbot") }
        guard command.hasPrefix("guard") else {
            let result = try action.wait()
            #expect(result.code == 1)
            #expect(result.out.contains("certbot is running, and may overwrite this."))
            return
        }
        #expect(try !host.scratch.read(FiledSite.conf).contains("reuse_key"))
        certbot.send(SIGKILL)
        #expect(try action.wait().code == 0)
    }

    @Test(.enabled(if: Account.current.isRoot, "only root can act as another user"), arguments: ["+", ""])
    func aUnitsNextCommandIsReplayedAsItsOwnUser(prefix: String) throws {
        let host = try FiledSite()
        try host.issue(try host.site.renewed())
        try host.scratch.write(
            "etc/systemd/system/own.service",
            "[Service]\nUser=nobody\nExecStart=/usr/bin/certbot renew\nExecStartPost=\(prefix)/bin/touch \(host.scratch["open/ran"])\n"
        )
        try host.shell("chmod 755 .; mkdir -m 777 open; chown -R nobody \(FiledSite.home); pinwatch rollback api.test")
        #expect(Account(ownerOf: host.scratch["open/ran"])?.name == (prefix.isEmpty ? "nobody" : "root"))
    }

    @Test(.enabled(if: Account.current.isRoot, "only root can act as another user"))
    func theRehearsalRunsAsTheClientsUser() throws {
        let host = try FiledSite()
        try host.shell(
            """
            chmod 755 .; cp \(pinwatchPath) pinwatch; chown -R nobody \(FiledSite.home); chmod 600 \(UnguardedHost.config)
            echo '0 3 * * * nobody certbot renew' >etc/crontab
            """)
        let refused = try host.scratch.run(["./pinwatch", "guard", "--apply"], environment: host.environment)
        #expect(refused.code == 3)
        #expect(refused.err.contains("as nobody, the hook of api.test cannot do its work"), "\(refused.err)")

        try host.shell("chmod 644 \(UnguardedHost.config); ./pinwatch guard --apply")
        try host.issue(try host.site.renewed())
        try host.shell("chown -R nobody \(FiledSite.home)")
        try host.runHooks(prefix: "setpriv --reuid nobody --regid nogroup --clear-groups")
        #expect(try host.has(host.first))
        #expect(try host.json("check").problems == ["critical renewal-blocked"])
    }
}

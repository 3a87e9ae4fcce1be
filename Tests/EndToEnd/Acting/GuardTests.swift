import Foundation
import Lab
import Support
import Testing

struct GuardTests {
    static let setUps: [(UnguardedHost.Client, UnguardedHost.Server)] = [
        (.certbot, .nginx), (.certbot, .apache), (.certbot, .haproxy), (.lego, .nginx), (.dehydrated, .nginx),
    ]

    @Test(arguments: setUps)
    func initAndGuardAloneGuardAHost(client: UnguardedHost.Client, server: UnguardedHost.Server) throws {
        let host = try UnguardedHost(client, server)
        #expect(try host.json("renewal").problems == ["warning renewal-will-rekey"])
        let before = try host.snapshot()
        let plan = try host.succeed("guard").out
        #expect(plan.contains("+++ \(host.scratch["etc/pinwatch/pinwatch.yaml"])") && !plan.contains("hunter2"))
        #expect(try host.snapshot() == before)

        #expect(try host.succeed("guard --apply").out.contains("A key that the releases refuse was held back."))
        let guarded = try host.snapshot()
        #expect(try host.json("guard api.test --apply").json["result"] == "unchanged")
        #expect(try host.snapshot() == guarded)
        #expect(try host.json("check" + host.connect).problems == [])
        let entries = try host.json("history").json["entries"].list
        #expect(entries.texts("code") == ["guard"] && entries[0]["message"].text.contains("By operator as "))

        let first = try host.served()
        #expect(try host.renew().code == 0)
        try eventually("the renewal is served") { try host.served() == host.clientsLeaf() }
        #expect(try host.clientsLeaf() != first && host.servedPin() == host.pins[0])
    }

    @Test func aNewKeyIsHeldBackAndItsFixWorksWithTheCADown() throws {
        let host = try UnguardedHost()
        try host.scratch.shell(
            "sed -i 's/^    renewal:.*/&\\n    connect: 127.0.0.1:\(host.port)/' etc/pinwatch/pinwatch.yaml")
        try host.succeed("guard --apply")
        try host.scratch.shell("sed -i /^reuse_key/d etc/letsencrypt/renewal/api.test.conf")
        try host.renew()
        try host.reload()
        #expect(try host.pin(host.files.key) != host.pins[0] && host.servedPin() == host.pins[0])
        #expect(try host.pinwatch("guard --undo").code == 2)

        host.pebble = nil
        let fix = try host.json("renewal").findings("renewal-blocked")[0].command
        try host.succeed(try #require(fix.removingPrefix("pinwatch ")) + host.connect)
        #expect(try host.json("check").problems == [])
    }

    @Test(arguments: setUps)
    func undoRestoresTheFiles(client: UnguardedHost.Client, server: UnguardedHost.Server) throws {
        let host = try UnguardedHost(client, server)
        let before = try host.snapshot()
        try host.succeed("guard --apply")
        try host.succeed("guard --undo")
        #expect(try host.snapshot() == before && host.canRestart())
        #expect(try host.json("guard --undo").json["result"] == "unchanged")
    }

    @Test func undoKeepsWhatWasChangedSince() throws {
        let host = try UnguardedHost()
        let site = try host.scratch.read("etc/nginx/sites-available/api")
        try host.succeed("guard --apply")
        try host.scratch.shell("echo '# later' >>etc/nginx/sites-available/api")
        try host.succeed("guard --undo")
        #expect(try host.scratch.read("etc/nginx/sites-available/api") == site + "# later\n")
    }

    @Test(arguments: [
        ("echo '    then: \"false\"' >>new; sed -i '/ renewal:/r new' etc/pinwatch/pinwatch.yaml", "was not installed"),
        ("echo no-directory-hooks = true >etc/letsencrypt/cli.ini", "would not run the hook"),
        ("echo new-key = true >etc/letsencrypt/cli.ini", "may still make a new key"),
        (
            "printf '#!/bin/sh\\n\(pinwatchPath) hook --force\\n' | install /dev/stdin etc/letsencrypt/renewal-hooks/deploy/own",
            "Take --force out of"
        ),
    ])
    func aFailureUndoesEverything(sabotage: String, cause: String) throws {
        let host = try UnguardedHost()
        try host.scratch.shell(sabotage)
        let before = try host.snapshot()
        let result = try host.pinwatch("guard --apply")
        #expect(result.code == 3 && result.err.contains(cause), "\(result.err)")
        #expect(try host.snapshot() == before && host.servedPin() == host.pins[0])
    }

    @Test func aHostThatLocksUsersOutIsNotGuardedAsItIs() throws {
        let host = try UnguardedHost()
        try host.renew()
        let result = try host.pinwatch("guard --apply")
        #expect(result.code == 2 && result.out.contains("pinwatch rollback api.test"))
    }

    @Test func undoPutsBackALineThatWasTakenOutOfAFileThatHasChangedSince() throws {
        let host = try UnguardedHost()
        let conf = "etc/letsencrypt/renewal/api.test.conf"
        try host.scratch.shell("sed -i 's/^authenticator.*/&\\ninstaller = nginx/' \(conf)")
        let before = try host.scratch.read(conf)
        try host.succeed("guard --apply")
        #expect(try !host.scratch.read(conf).lines.contains("installer = nginx"))
        try host.scratch.shell("echo '# later' >>\(conf)")
        try host.succeed("guard --undo")
        #expect(try host.scratch.read(conf) == before + "# later\n")
    }

    @Test func undoLeavesAFolderThatTheConfigNamedBefore() throws {
        let host = try UnguardedHost()
        try host.scratch.shell(
            "sed -i 's#^    renewal:.*#&\\n    install_to: \(host.scratch["envoy"])#' etc/pinwatch/pinwatch.yaml")
        try host.succeed("guard --apply")
        #expect(try host.succeed("guard --undo").out.contains("envoy stays"))
        #expect(try host.pin("envoy/privkey.pem") == host.pins[0])
    }
}

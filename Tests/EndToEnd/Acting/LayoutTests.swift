import Support
import Testing

/// The guard's promise on hosts as people have them, with real clients and real servers.
struct LayoutTests {
    typealias Row = (UnguardedHost.Client, UnguardedHost.Layout)

    static let rows: [Row] =
        UnguardedHost.Layout.allCases.filter { $0 != .nginx }.flatMap { [(.certbot, $0), (.currentCertbot, $0)] }
        + [UnguardedHost.Layout.nginx, .copyingHook, .container].flatMap { [(.lego, $0), (.dehydrated, $0)] }

    @Test(arguments: rows)
    func noBadRenewalIsServed(client: UnguardedHost.Client, layout: UnguardedHost.Layout) throws {
        let host = try UnguardedHost(client, layout)
        let pinned = host.pins[0]
        try host.makeDue()
        let configs = "etc/pinwatch" + (layout == .container ? " container" : " etc/[anh]*")
        let before = try host.snapshot(of: configs)
        try host.succeed("guard --apply")
        #expect(try host.snapshot(of: configs) == before)

        // A certificate that is always due is overdue too.
        func problems() throws -> Set<String> {
            try host.json("check").problems.subtracting(["warning renewal-overdue"])
        }
        func expectRenewal(_ step: Comment) throws {
            let earlier = try host.clientsLeaf()
            let run = try host.renew(isForced: false)
            #expect(run.code == 0, "\(step): \(run.out)\(run.err)")
            #expect(try host.clientsLeaf() != earlier, step)
            try host.waitUntilServing(pinned)
        }
        try expectRenewal("a good renewal")

        let (accepted, issued) = (try host.clientsLeaf(), host.pebble?.issued ?? 0)
        try host.turnKeyReuseOff()
        try host.renew(isForced: false)
        #expect(host.pebble?.issued == issued + 1)
        #expect(try host.clientsLeaf() == accepted)
        try host.waitUntilServing(pinned)
        #expect(try host.canRestart())
        #expect(try problems() == ["critical renewal-blocked"])

        try expectRenewal("the renewal after a hold")
        #expect(try problems() == [])

        try rekeyUnguarded(host)
        host.pebble = nil
        let outage = try host.pinwatch("check").out.lines
        try host.succeed(try #require(outage[1].removingPrefix("    run     pinwatch "), "\(outage)"))
        try host.waitUntilServing(pinned)
        #expect(try host.canRestart())
    }

    /// lego keeps no earlier key, so there the guard stays, and a person's `lego run` goes round it.
    private func rekeyUnguarded(_ host: UnguardedHost) throws {
        if host.client == .lego {
            try host.shell(host.lego + " run" + (host.layout == .nginx ? "" : " --run-hook $PWD/etc/own-hook"))
        } else {
            try host.succeed("guard --undo")
            try host.renew()
        }
        try host.reload()
        let stray = try host.pin(host.files.chain)
        try #require(stray != host.pins[0])
        try host.waitUntilServing(stray)
    }
}

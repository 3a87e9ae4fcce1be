import Support
import System
import Testing

@testable import Samples

/// What real lego and dehydrated do around a hold, and how each real client is kept from ordering too often.
struct OtherClientGuardTests {
    @Test(arguments: UnguardedHost.Client.allCases.filter(\.isInThisRun))
    func aHoldThatTheKeyDoesNotMendOrdersEveryTwoDays(client: UnguardedHost.Client) throws {
        let host = try UnguardedHost(client)
        let fingerprint = try host.shell("openssl x509 -in \(host.files.chain) -outform der | sha256sum").prefix(64)
        try host.shell(
            "sed -i 's|pins: .*|pins: [{ hosts: [api.test], certificate_sha256: [\(fingerprint)] }] }|' \(UnguardedHost.config)"
        )
        try host.makeDue()
        try host.succeed("guard --apply")
        let first = try host.clientsLeaf()
        for _ in 0..<2 { #expect(try host.renew(isForced: false).code == 0) }
        #expect(host.pebble?.issued == 2)
        try host.renew(isForced: false, prefix: "faketime -f +3d")
        #expect(host.pebble?.issued == 3)
        #expect(try host.clientsLeaf() == first)
    }

    @Test func legoGetsAllItsFilesBackInPlace() throws {
        let host = try UnguardedHost(.lego)
        try host.shell("sed -i 's/ renew/ --pem --pfx renew/' etc/cron.d/lego")
        try host.succeed("guard --apply")
        // This renewal goes round the hook, so only the wrapper can keep its pair.
        try host.shell(host.lego + " --pem --pfx renew --reuse-key --days 9999 --no-random-sleep")
        let list =
            "cd etc/lego/certificates; stat -c '%n %i' *; sha256sum *.key *.json *.pfx; grep -hv '^$' *.crt *.pem"
        let before = try host.shell(list)
        try host.turnKeyReuseOff()
        #expect(try host.renew().code == 0)
        #expect(try host.shell(list) == before)
        #expect(try host.scratch.read("etc/cron.d/lego").contains("--reuse-key"))
    }

    @Test func withoutPinwatchLegoStillRunsItsEarlierHook() throws {
        let host = try UnguardedHost(.lego, .container)
        try host.succeed("guard --apply")
        try host.shell("sed -i 's#^pinwatch=.*#pinwatch=/gone/pinwatch#' etc/lego/.pinwatch/api.test/hook")
        #expect(try host.renew().code == 0)
        try host.waitUntilServing(host.pins[0])
    }

    @Test func dehydratedKeepsItsRolloverKeyAndGoesOnToTheNextCertificate() throws {
        let host = try UnguardedHost(.dehydrated)
        let roll = "etc/dehydrated/certs/api.test/privkey.roll.pem"
        try host.shell(
            "echo PRIVATE_KEY_ROLLOVER=yes >>etc/dehydrated/config; openssl ecparam -name prime256v1 -genkey -noout >\(roll)"
        )
        let rollover = try host.scratch.read(roll)
        try host.succeed("guard --apply")
        try host.turnKeyReuseOff()
        try host.shell("echo blog.test >>etc/dehydrated/domains.txt")
        #expect(try host.renew().code == 0)
        #expect(try host.pin(host.files.key) == host.pins[0])
        #expect(try host.scratch.read(roll) == rollover)
        #expect(Files.exists(host.scratch["etc/dehydrated/certs/blog.test/fullchain.pem"]))
    }
}

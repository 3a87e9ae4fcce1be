import Foundation
import Support
import Testing

@testable import Samples

/// Each command that a finding prints is run as it stands, with the CA down.
struct PrintedFixTests {
    static let rekey = "sed -i /^reuse_key/d etc/letsencrypt/renewal/api.test.conf"

    @Test(arguments: [
        ("renewal-will-rekey", rekey), ("hook-ineffective", "rm etc/letsencrypt/renewal-hooks/deploy/+pinwatch"),
        ("key-mismatch", "cp backup.key etc/tls/privkey.pem"),
        ("key-mismatch", "cp backup.key etc/letsencrypt/live/api.test/privkey.pem"),
    ])
    func itMendsTheFindingAndLeavesAWorkingServer(code: String, damage: String) throws {
        let host = try UnguardedHost()
        try host.set("install_to: ../tls")
        try host.succeed("guard --apply")
        try host.scratch.shell(damage)
        host.pebble = nil
        let finding = try #require(try host.json("check").findings(code).first)
        try host.shell(finding.command)
        #expect(try host.json("check").problems == [])
        #expect(try host.canRestart())
        try host.waitUntilServing(host.pins[0])
    }

    @Test func certbotKeepsTheKeyAfterItsFix() throws {
        let host = try UnguardedHost()
        try host.scratch.shell(try host.json("renewal").findings("renewal-will-rekey")[0].command)
        #expect(try host.renew().code == 0 && host.pin(host.files.chain) == host.pins[0])
    }
}

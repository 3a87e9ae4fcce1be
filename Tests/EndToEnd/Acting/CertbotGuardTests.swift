import Support
import System
import Testing

@testable import Samples

/// What real certbot does around a hold.
struct CertbotGuardTests {
    static let versions: [UnguardedHost.Client] = [.certbot, .currentCertbot].filter(\.isInThisRun)

    @Test(arguments: versions)
    func nothingAfterTheHookGetsTheRefusedPairAndANewKeyTypeIsUndone(client: UnguardedHost.Client) throws {
        let host = try UnguardedHost(client)
        let note = "cat \(host.files.chain) >>\(host.scratch["seen"])"
        for name in ["deploy/0-copy", "deploy/.hidden", "post/start"] {
            try host.shell("printf '#!/bin/sh\\n\(note)\\n' | install /dev/stdin etc/letsencrypt/renewal-hooks/\(name)")
        }
        let chain = try host.scratch.read(host.files.chain)
        try host.succeed("guard --apply")
        try host.renew("--new-key --key-type rsa --rsa-key-size 3072 --deploy-hook '\(note)'")
        #expect(try host.scratch.read("seen") == String(repeating: chain, count: 4))

        #expect(try host.renew(isForced: false).code == 0)
        #expect(try host.scratch.read(host.files.chain) == chain)
        #expect(host.pebble?.issued == 2)
        #expect(try host.shell(host.certbot("certificates")).contains("Key Type: ECDSA"))
        #expect(try host.renew().code == 0)
        #expect(try host.scratch.read(host.files.chain) != chain)
        try host.waitUntilServing(host.pins[0])
    }

    @Test func aChangeOfCAIsUndoneWithThePair() throws {
        let host = try UnguardedHost()
        let other = try Pebble(in: host.scratch)
        try host.succeed("guard --apply")
        try host.shell(
            host.certbot(
                "certonly --force-renewal --webroot -w www -d api.test --agree-tos --register-unsafely-without-email --server \(other.directory)"
            ))
        #expect(try host.renew().code == 0)
        #expect([host.pebble?.issued, other.issued] == [2, 1])
        #expect(try host.json("renewal").problems == [])
        try host.waitUntilServing(host.pins[0])
    }

    @Test(arguments: versions)
    func aHeldExpandStaysOpenUntilItsCommandIsRun(client: UnguardedHost.Client) throws {
        let host = try UnguardedHost(client, .installer)
        try host.succeed("guard --apply")
        try host.shell(
            host.certbot(
                "run -a webroot -w www -i nginx --nginx-server-root $PWD/etc/nginx --no-redirect --expand -d api.test -d www.test --server \(host.directory)"
            ))
        try host.waitUntilServing(host.pins[0])
        #expect(try host.renew().code == 0)
        let hold = try #require(try host.json("check").findings("renewal-blocked").first)
        #expect(hold["message"].text.contains("lacks www.test"), "\(hold)")
        try host.shell(hold["command"].text)
        #expect(try host.shell("openssl x509 -noout -ext subjectAltName -in \(host.files.chain)").contains("www.test"))
        try host.waitUntilServing(host.pins[0])
        #expect(try host.json("check").findings("renewal-blocked") == [])
    }
}

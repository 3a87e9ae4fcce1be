import Foundation
import Lab
import Model
import Support
import System
import Testing

@testable import Samples

/// Debian 12 has no acme.sh, so these tests write its files and run its commands in the order that version 3.1 has.
struct AcmeShGuardTests {
    let host = try! FiledSite(days: -65...25, hasCertbot: false)
    let folder = "root/.acme.sh/api.test_ecc"
    var conf: String { folder + "/api.test.conf" }
    let due = Int(Date().timeIntervalSince1970) - 86400

    init() throws {
        try host.scratch.write(
            conf,
            """
            Le_Domain='api.test'
            Le_Alt='no'
            Le_PreHook=''
            Le_PostHook='touch \(host.scratch["started"])'
            Le_Keylength='ec-256'
            Le_NextRenewTime='\(due)'
            Le_RealKeyPath='\(host.scratch["tls/key.pem"])'
            Le_RealCertPath='\(host.scratch["tls/chain.pem"])'
            Le_RealCACertPath='\(host.scratch["tls/chain.pem"])'
            Le_ReloadCmd='cat \(host.scratch["tls"])/{chain,key}.pem >\(host.scratch["copy"])'

            """)
        try host.scratch.write(folder + "/api.test.key.next", host.site.backup.pem)
        try save(host.first)
        try host.guarded()
    }

    func save(_ chain: [LabCertificate]) throws {
        let files = [
            folder + "/fullchain.cer": chain.pem, folder + "/api.test.cer": chain[0].pem,
            folder + "/ca.cer": chain[1].pem,
            folder + "/api.test.key": chain[0].key.pem, "tls/chain.pem": chain.pem, "tls/key.pem": chain[0].key.pem,
        ]
        for (name, text) in files { try host.scratch.write(name, text) }
    }

    func setting(_ name: String) throws -> String? {
        try host.scratch.read(conf).lines.last { $0.hasPrefix(name + "=") }.map {
            String($0.split(separator: "'").dropFirst().joined())
        }
    }

    /// It must exit 0, or acme.sh would skip what follows.
    func run(_ name: String) throws {
        let command = try #require(try setting(name)).replacing(/__ACME_BASE64__START_(.*)__ACME_BASE64__END_/) {
            String(decoding: Data(base64Encoded: String($0.1)) ?? Data(), as: UTF8.self)
        }
        let files = ["CERT_FULLCHAIN_PATH": "fullchain.cer", "CERT_KEY_PATH": "api.test.key"].mapValues {
            host.scratch[folder + "/" + $0]
        }
        let variables = host.environment.merging(name == "Le_ReloadCmd" ? files : [:]) { $1 }
        #expect(try host.scratch.run(["bash", "-c", command], environment: variables).code == 0)
    }

    func renew(to chain: [LabCertificate]) throws {
        try run("Le_PreHook")
        try save(chain)
        try host.scratch.write(folder + "/api.test.key.next", try LabKey().pem)
        try host.shell("sed -i \"s/^Le_NextRenewTime=.*/Le_NextRenewTime='\(due + 60 * 86400)'/\" \(conf)")
        for name in ["Le_ReloadCmd", "Le_PostHook"] { try run(name) }
    }

    @Test func aHoldRestoresItsCopiesItsNextKeyAndItsDayOfRenewal() throws {
        let inode = try host.shell("echo \"Le_ForceNewDomainKey='1'\" >>\(conf); stat -c %i tls/key.pem")
        try renew(to: try host.site.renewed())
        #expect(try host.scratch.read("copy") == host.first.pem + host.first[0].key.pem)
        #expect(try host.shell("stat -c %i tls/key.pem") == inode)
        #expect(try host.scratch.read(folder + "/api.test.key.next") == host.site.backup.pem)
        #expect(try setting("Le_NextRenewTime") == "\(due)")
        #expect(try setting("Le_ForceNewDomainKey") == nil)
        #expect(Files.exists(host.scratch["started"]))
    }

    @Test func aFailedOrdersNewKeyIsTakenOutAgain() throws {
        try run("Le_PreHook")
        try host.scratch.write(folder + "/api.test.key", try LabKey().pem)
        try run("Le_PostHook")
        #expect(try host.scratch.read(folder + "/api.test.key") == host.first[0].key.pem)
    }

    @Test func itBacksOffAndThenAsksTheCAAgain() throws {
        try renew(to: try host.underStrangeRoot())
        #expect(try setting("NO_ARI") == "1")
        let next = try #require(try setting("Le_NextRenewTime").flatMap { Double($0) })
        #expect((1.9...2).contains(Date(timeIntervalSince1970: next).timeIntervalSinceNow / .day))
        try renew(to: try host.sameKey())
        #expect(try setting("NO_ARI") == nil)
    }

    @Test func aKeyThatWentRoundTheHookIsTakenOutBeforeTheNextOrder() throws {
        try save(try host.site.renewed())
        try run("Le_PreHook")
        #expect(try host.scratch.read(folder + "/api.test.key") == host.first[0].key.pem)
        #expect(host.told == ["HELD"])
    }

    @Test func aLostPostHookIsReported() throws {
        try host.shell("sed -i \"s/^Le_PostHook=.*/Le_PostHook=''/\" \(conf)")
        #expect(try host.json("check").problems.contains("warning hook-ineffective"))
    }

    @Test func inAContainerItIsNotGuardedAndTheHookMendsTheServersCopy() throws {
        try host.shell(
            "mkdir \(folder.folder)/ca; sed -i 's#\(host.scratch["tls"])#\(host.scratch["inside"])#' \(conf)")
        try host.scratch.write(
            "etc/nginx/nginx.conf",
            "ssl_certificate \(host.scratch["tls/chain.pem"]); ssl_certificate_key \(host.scratch["tls/key.pem"]);")
        #expect(try host.pinwatch("guard --apply").err.contains("seems to run in a container"))
        try save(try host.site.renewed())
        #expect(try host.pinwatch("hook api.test").code == 2)
        #expect(try host.scratch.read("tls/key.pem") == host.first[0].key.pem)
        #expect(!Files.exists(host.scratch["inside"]))
    }

    @Test func rollbackMendsTheCopiesThatACertificateOfAnotherTypeHasOverwritten() throws {
        let rsa = try host.site.renewed(key: try LabKey(.rsa(bits: 2048)))
        let other = folder.folder + "/api.test"
        try host.shell("mkdir \(other); grep -v Hook \(conf) | sed 's/ec-256/2048/' >\(other)/api.test.conf")
        for (name, text) in [other + "/fullchain.cer": rsa.pem, "tls/chain.pem": rsa.pem] {
            try host.scratch.write(name, text)
        }
        for name in [other + "/api.test.key", "tls/key.pem"] { try host.scratch.write(name, rsa[0].key.pem) }
        try host.scratch.write(
            "etc/nginx/nginx.conf",
            "ssl_certificate \(host.scratch["tls/chain.pem"]); ssl_certificate_key \(host.scratch["tls/key.pem"]);")
        #expect(try host.pinwatch("rollback api.test").out.contains("so remove that certificate"))
        #expect(try host.scratch.read("tls/key.pem") == host.first[0].key.pem)
        #expect(try host.scratch.read(other + "/api.test.key") == rsa[0].key.pem)
    }

    @Test func aNewReloadCommandIsReportedAndUndoStillWorks() throws {
        try host.shell("sed -i \"s/^Le_ReloadCmd=.*/Le_ReloadCmd='true'/\" \(conf)")
        #expect(try host.json("check").problems.contains("warning hook-ineffective"))
        try host.shell("pinwatch guard --undo")
        #expect(try setting("Le_ReloadCmd") == "true")
        try run("Le_PostHook")
        #expect(Files.exists(host.scratch["started"]))
    }
}

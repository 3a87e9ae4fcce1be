import Foundation
import Lab
import Model
import Support
import System
import Testing

@testable import Samples

/// Each device's verdict against real nginx, beside OpenSSL and the JDK playing that device's recorded hello.
struct DeviceHelloTests {
    struct Recording {
        let device: String
        let speaksTLS13: Bool
        /// Their code points, and the JDK's names of the groups.
        let suites: String
        let groups: String
        let hasPSS: Bool
    }

    static let common = "c02b c02c cca9 c02f c030 cca8 c013 c014 009c 009d 002f 0035"
    static let recordings = [
        Recording(device: "android-7", speaksTLS13: false, suites: common, groups: "secp256r1", hasPSS: false),
        Recording(
            device: "android-8.1", speaksTLS13: false, suites: common + " c009 c00a",
            groups: "x25519,secp256r1,secp384r1", hasPSS: true),
        Recording(
            device: "android-13", speaksTLS13: true, suites: common + " c009 c00a",
            groups: "x25519,secp256r1,secp384r1", hasPSS: true),
        Recording(
            device: "ios-13", speaksTLS13: true, suites: common + " c009 c00a c023 c024 c027 c028 003c 003d",
            groups: "x25519,secp256r1,secp384r1,secp521r1", hasPSS: true),
        Recording(
            device: "ios-18", speaksTLS13: true, suites: common + " c009 c00a",
            groups: "x25519,secp256r1,secp384r1,secp521r1", hasPSS: true),
    ]
    static let servers = [
        ("ec", "ssl_protocols TLSv1.2 TLSv1.3;"),
        ("rsa", "ssl_protocols TLSv1.2 TLSv1.3; ssl_ecdh_curve secp384r1; ssl_ciphers ECDHE+AESGCM;"),
        ("rsa", "ssl_protocols TLSv1.2; ssl_ecdh_curve X25519; ssl_ciphers ECDHE+AESGCM;"),
        ("rsa", "ssl_protocols TLSv1.2 TLSv1.3; ssl_ecdh_curve secp521r1; ssl_ciphers ECDHE+AESGCM;"),
        ("rsa", "ssl_protocols TLSv1.2; ssl_ciphers ECDHE-RSA-AES256-SHA384;"),
        ("ec", "ssl_protocols TLSv1.2 TLSv1.3; ssl_ciphers ECDHE-ECDSA-AES128-SHA256;"),
        ("ec", "ssl_protocols TLSv1.2; ssl_ciphers ECDHE-ECDSA-AES128-SHA;"),
        (
            "rsa",
            "ssl_protocols TLSv1.2; ssl_ciphers ECDHE+AESGCM; ssl_conf_command SignatureAlgorithms RSA-PSS+SHA256;"
        ),
    ]

    let site = try! Site()

    func check(_ port: Int, devices: [String]) throws -> Finished {
        try site.configure(
            apps:
                "  - { name: shop, devices: [\(devices.joined(separator: ", "))], pins: [\(inline([site.root.pin, strayPin()], "level: ca"))] }"
        )
        return try site.scratch.json("check api.test --connect 127.0.0.1:\(port)")
    }

    func nginx(_ servers: [(String, String)]) throws -> (ports: [Int], server: Running) {
        try site.scratch.write("ec", chain: site.chain)
        try site.scratch.write("rsa", chain: try site.renewed(key: LabKey(.rsa(bits: 2048))))
        let ports = try servers.map { _ in try freePort() }
        let blocks = zip(ports, servers).map { port, server in
            "server { listen 127.0.0.1:\(port) ssl; ssl_certificate \(server.0).pem; ssl_certificate_key \(server.0).key; \(server.1) }"
        }
        return (ports, try site.scratch.nginx(port: ports[ports.count - 1], blocks.joined()))
    }

    @Test func aDeviceConnectsOnlyWhereItsOwnHelloDoes() throws {
        let (ports, server) = try nginx(DeviceHelloTests.servers)
        defer { withExtendedLifetime(server) {} }
        let recordings = DeviceHelloTests.recordings
        let verdicts = try ports.map { port in
            try check(port, devices: recordings.map(\.device)).verdicts.flatMap { $0["devices"].list }
        }
        let names = try site.scratch.shell("openssl ciphers -V -stdname ALL:@SECLEVEL=0").split(separator: "\n").map {
            $0.split(separator: " ")
        }
        try site.scratch.shell("keytool -importcert -noprompt -file roots.pem -keystore roots.p12 -storepass secret")
        for hello in recordings {
            let ours = verdicts.map { all in all.first { $0["device"].text == hello.device }?["outcome"].text }
            let suites = names.filter { hello.suites.contains($0[0].replacing(/0x|,/, with: "").lowercased()) }
            let ofTLS13 = hello.speaksTLS13 ? ["TLS_AES_128_GCM_SHA256"] : []
            let schemes =
                (hello.hasPSS ? ["rsa_pss_rsae_sha256"] : []) + ["ecdsa_secp256r1_sha256", "rsa_pkcs1_sha256"]
            let openssl = try ports.map { port in
                let words =
                    "openssl s_client -connect 127.0.0.1:\(port) -max_protocol TLSv1.\(hello.speaksTLS13 ? 3 : 2) -cipher \(suites.map { $0[4] }.joined(separator: ":"))"
                    + " -groups \(hello.groups.replacing(",", with: ":").replacing("x", with: "X")) -sigalgs \(schemes.joined(separator: ":"))"
                return try site.scratch.run(words.split(separator: " ").map(String.init)).code == 0
                    ? "connects" : "refused"
            }
            let properties = [
                "jdk.tls.client.protocols=TLSv1.2" + (hello.speaksTLS13 ? ",TLSv1.3" : ""),
                "jdk.tls.namedGroups=" + hello.groups,
                "jdk.tls.client.cipherSuites=" + (ofTLS13 + suites.map { String($0[2]) }).joined(separator: ","),
                "jdk.tls.client.SignatureSchemes=" + schemes.joined(separator: ","),
                "javax.net.ssl.trustStore=roots.p12", "javax.net.ssl.trustStorePassword=secret",
            ]
            let java = try site.scratch.run(
                ["java"] + properties.map { "-D" + $0 } + [repository.joining("Tests/EndToEnd/Peers/HelloPeer.java")]
                    + ports.map(String.init))
            #expect(ours == openssl, "\(hello.device)")
            #expect(ours == java.out.split(separator: "\n").map(String.init), "\(hello.device) \(java.err)")
            #expect(Set(openssl).count == 2 || hello.device == "ios-13")
        }
    }

    @Test func samplesFindTheOneServerOfAPoolThatLacksACurve() throws {
        let usual = "ssl_protocols TLSv1.2 TLSv1.3; ssl_ciphers ECDHE+AESGCM; "
        let (ports, server) = try nginx([("rsa", usual), ("rsa", usual + "ssl_ecdh_curve secp384r1;")])
        defer { withExtendedLifetime(server) {} }
        let turn = Locked(0)
        let pool = try Listener { client in
            relay(
                client,
                to: ports[
                    turn.withLock {
                        $0 += 1
                        return $0 % 4 == 0 ? 1 : 0
                    }])
        }
        try site.configure(
            apps: "  - { name: shop, devices: android-7, pins: [\(inline([site.root.pin, strayPin()], "level: ca"))] }",
            "endpoints: [{ host: api.test, connect: \"\(pool.address)\", samples: 4 }]")
        #expect(try site.scratch.json("check").problems.contains("critical lockout"))
    }

    @Test func ciphersThatFitNoCertificateAreNotTakenForAMissingVersion() throws {
        let (ports, server) = try nginx([
            ("ec", "ssl_protocols TLSv1.2 TLSv1.3; ssl_ciphers ECDHE-RSA-AES128-GCM-SHA256;")
        ])
        defer { withExtendedLifetime(server) {} }
        #expect(
            try check(ports[0], devices: ["android-9"]).findings("lockout").first?["fix"].text.contains("ssl_ciphers")
                == true)
    }

    @Test func theSettingThatIsNamedLetsTheDeviceIn() throws {
        let strict = "ssl_protocols TLSv1.2 TLSv1.3; ssl_ciphers ECDHE+AESGCM; "
        var (ports, server) = try nginx([("rsa", strict + "ssl_ecdh_curve secp384r1;")])
        let lockout = try #require(try check(ports[0], devices: ["android-7"]).findings("lockout").first)
        #expect(lockout["message"].text.contains("the key exchange on P-384"))
        let setting = try #require(lockout["fix"].text.firstMatch(of: /`(.*)`/)?.1)
        (ports, server) = try nginx([("rsa", strict + setting)])
        #expect(try check(ports[0], devices: ["android-7"]).code == 0)
        withExtendedLifetime(server) {}
    }

    @Test(arguments: ["ssl_protocols TLSv1.2 TLSv1.3;", "ssl_protocols TLSv1.2 TLSv1.3; ssl_prefer_server_ciphers on;"])
    func anOrdinaryServerGetsOneHandshakeForEachTypeOfKeyAndOneForTLS12(settings: String) throws {
        let (ports, server) = try nginx([("rsa", settings)])
        defer { withExtendedLifetime(server) {} }
        let count = Locked(0)
        let counter = try Listener { client in
            count.withLock { $0 += 1 }
            relay(client, to: ports[0])
        }
        #expect(try check(counter.address.port, devices: ["android-6..", "ios-12.."]).outcomes == ["connects"])
        #expect(count.withLock { $0 } == 3)
    }
}

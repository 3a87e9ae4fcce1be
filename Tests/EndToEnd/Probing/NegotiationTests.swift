import Lab
import Model
import Support
import Testing

@testable import Samples

/// What a client and a real server can agree on, before any certificate is validated.
struct NegotiationTests {
    let site = try! Site()

    /// Checks `openssl s_server` with these flags against one app.
    func check(_ app: String, server flags: String, chain: [LabCertificate]? = nil) throws -> Finished {
        let port = try freePort()
        try site.scratch.write("served", chain: chain ?? site.chain)
        try site.scratch.write("issuer.pem", site.issuer.pem)
        let server = try site.scratch.opensslServer("served", port: port, "-cert_chain issuer.pem " + flags)
        try site.configure(apps: "  - { name: shop, \(app) }")
        defer { withExtendedLifetime(server) {} }
        return try site.scratch.json("check api.test --connect 127.0.0.1:\(port)")
    }

    var rootPins: String { "pins: [\(inline([site.root.pin, strayPin()], "level: ca"))]" }

    func refused(_ result: Finished) -> [String] {
        result.verdicts.flatMap { $0["devices"].list }.filter { $0["outcome"] != "connects" }.texts("device")
    }

    @Test(arguments: [("-tls1_3", ["android-9", "ios-12.1"]), ("-tls1_2", []), ("", [])])
    func oldPhonesNeedTLS12(flags: String, expected: [String]) throws {
        let result = try check("devices: [android-9, android-10, ios-12.1, ios-13], \(rootPins)", server: flags)
        #expect(refused(result) == expected)
        #expect(result.code == (expected.isEmpty ? 0 : 2))
    }

    @Test(arguments: [
        ("", "refused"), ("<key>NSAllowsArbitraryLoads</key><true/>", "connects"),
        (
            "<key>NSExceptionDomains</key><dict><key>api.test</key><dict><key>NSExceptionRequiresForwardSecrecy</key><false/></dict></dict>",
            "connects"
        ),
    ])
    func appTransportSecurityNeedsECDHEUnlessExcepted(exception: String, outcome: String) throws {
        let chain = try site.renewed(key: try LabKey(.rsa(bits: 2048)))
        let domain = AppFiles.atsDomain("api.test", leaf: [chain[0].pin, strayPin()])
        try site.scratch.write("Info.plist", AppFiles.ats(domain, beside: exception))
        let result = try check(
            "pins: Info.plist, devices: ios-17", server: "-tls1_2 -cipher AES128-GCM-SHA256", chain: chain)
        #expect(result.outcomes == [outcome])
    }

    @Test func aCertificateThatNoPhoneIsSentRaisesNothing() throws {
        try site.scratch.write("app.xml", AppFiles.android(AppFiles.androidDomain("api.test", site.pins)))
        let server = try LabServer(site.chain, try site.renewed(key: try LabKey(.other(name: "ED25519"))))
        try site.configure(apps: "  - { name: shop, pins: app.xml }")
        #expect(try site.scratch.json("check api.test --connect \(server.address)").problems == [])
    }

    @Test func whereAPhonesHelloIsRefusedOtherClientsAreStillJudged() throws {
        let chain = try site.renewed(key: try LabKey(.other(name: "ED25519")))
        let server = try LabServer(chain)
        let pins = [chain[0].pin, strayPin()]
        try site.configure(
            apps: ["android", "curl"].map { "  - { name: \($0), pins: [\(inline(pins, "client: \($0)"))] }" }.joined(
                separator: "\n"))
        #expect(
            try site.scratch.json("check api.test --connect \(server.address)").outcomes == ["refused", "connects"])
    }

    @Test func aReleaseIsJudgedOnTheCertificateThatItWouldBeSent() throws {
        let rsa = try site.renewed(key: try LabKey(.rsa(bits: 2048)))
        let server = try LabServer(site.chain, rsa)
        func code(pinning pin: Pin) throws -> Int {
            try site.configure(apps: "  - { name: box, negotiates: [RSA 2048], pins: [\(inline([pin, strayPin()]))] }")
            return Int(try site.scratch.json("check api.test --connect \(server.address) --fail-on critical").code)
        }
        #expect(try code(pinning: rsa[0].pin) == 0)
        #expect(try code(pinning: site.leaf.pin) == 2)
        try server.serve(site.chain)
        #expect(try code(pinning: site.leaf.pin) == 2)
    }

    @Test func androidHasNoExoticCipher() throws {
        let result = try check(
            "devices: android-14, \(rootPins)", server: "-tls1_2 -cipher ECDHE-ECDSA-ARIA128-GCM-SHA256")
        #expect(refused(result) == ["android-14"])
    }

    @Test func anEdwardsCertificateIsAskedForIfAReleaseNegotiatesIt() throws {
        let server = try LabServer(site.chain, try site.renewed(key: try LabKey(.other(name: "ED25519"))))
        try site.configure(apps: "  - { name: box, negotiates: [Ed25519], \(rootPins) }")
        #expect(
            try site.scratch.json("check api.test --connect \(server.address)").outcomes == ["connects", "connects"])
    }

    @Test func aRotationIsNotSafeForDevicesThatTheServerRefuses() throws {
        let port = try freePort()
        try site.scratch.write("issuer.pem", site.issuer.pem)
        let server = try site.scratch.opensslServer("site", port: port, "-cert_chain issuer.pem -tls1_3")
        try site.configure("endpoints: [{ host: api.test, connect: \"127.0.0.1:\(port)\" }]")
        let command = "rotate api.test --to \(site.backup.pin) --device "
        #expect(
            try ["android-9", "android-10"].map { try site.scratch.pinwatch(command + $0).code == 0 } == [false, true])
        withExtendedLifetime(server) {}
    }
}

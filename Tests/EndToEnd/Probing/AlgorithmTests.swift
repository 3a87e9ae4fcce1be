import Lab
import Model
import Testing

@testable import Samples

/// The probe's OpenSSL has fewer algorithms than the default one. None that a server may insist on is missing.
struct AlgorithmTests {
    let site = try! Site()

    func keysSeen(_ kind: PublicKey.Kind, serving flags: String) throws -> [String] {
        let chain = try site.renewed(key: LabKey(kind))
        try site.scratch.write("own", chain: chain)
        try site.scratch.write("issuer.pem", site.issuer.pem)
        let port = try freePort()
        let server = try site.scratch.opensslServer("own", port: port, "-cert_chain issuer.pem \(flags)")
        defer { withExtendedLifetime(server) {} }
        let result = try site.scratch.json(
            "check api.test --pin \(chain[0].pin) --ca-file roots.pem --connect 127.0.0.1:\(port)")
        #expect(result.outcomes == ["connects"], "\(result.out)")
        return result.json["observations"].list.map { $0["chain"][0]["key"].text }
    }

    @Test(arguments: [
        "-tls1_3 -ciphersuites TLS_AES_128_GCM_SHA256 -groups P-256",
        "-tls1_3 -ciphersuites TLS_AES_256_GCM_SHA384 -groups P-384",
        "-tls1_3 -ciphersuites TLS_CHACHA20_POLY1305_SHA256 -groups P-521",
        "-tls1_2 -cipher ECDHE-RSA-AES128-GCM-SHA256", "-tls1_2 -cipher ECDHE-RSA-CHACHA20-POLY1305",
        "-tls1_2 -cipher ECDHE-RSA-AES256-SHA384", "-tls1_2 -cipher ECDHE-RSA-AES128-SHA -no_etm",
        "-tls1_2 -cipher AES128-CCM", "-tls1_2 -cipher AES256-GCM-SHA384",
        "-tls1_2 -cipher ECDHE-ARIA128-GCM-SHA256", "-tls1_2 -cipher CAMELLIA256-SHA",
    ])
    func aServerWithOneCipherIsJudged(flags: String) throws {
        #expect(try keysSeen(.rsa(bits: 2048), serving: flags) == ["RSA 2048"])
    }

    @Test(
        arguments: [
            PublicKey.Kind.ec(curve: "P-384"), .ec(curve: "P-521"), .other(name: "Ed25519"), .other(name: "Ed448"),
        ], ["-tls1_2", "-tls1_3"])
    func everyKindOfKeyIsJudged(kind: PublicKey.Kind, version: String) throws {
        #expect(try keysSeen(kind, serving: version) == [kind.description])
    }
}

import Lab
import Model
import Testing

@testable import Samples

struct NginxTests {
    let site = try! Site()

    func server(_ port: Int, _ names: [String], _ more: String = "") -> String {
        let certificates = names.map { "ssl_certificate \($0).pem; ssl_certificate_key \($0).key;" }.joined()
        return "server { listen 127.0.0.1:\(port) ssl; \(certificates) \(more) }"
    }

    @Test(arguments: ["TLSv1.2", "TLSv1.3"]) func replacingEitherOfTwoKeysNamesWhoIsLockedOut(version: String) throws {
        let (rsa, newRSA) = (
            try site.renewed(key: LabKey(.rsa(bits: 2048))), try site.renewed(key: LabKey(.rsa(bits: 2048)))
        )
        let pins = site.pins + [rsa[0].pin]
        try site.scratch.write("Info.plist", AppFiles.ats(AppFiles.atsDomain("api.test", leaf: pins)))
        try site.scratch.write("nsc.xml", AppFiles.android(AppFiles.androidDomain("api.test", pins)))
        for (ec, rsa, code) in [(site.chain, rsa, 0), (try site.renewed(), rsa, 2), (site.chain, newRSA, 2)] {
            try site.scratch.write("ec", chain: ec)
            try site.scratch.write("rsa", chain: rsa)
            let port = try freePort()
            let nginx = try site.scratch.nginx(port: port, server(port, ["ec", "rsa"], "ssl_protocols \(version);"))
            defer { withExtendedLifetime(nginx) {} }
            let command = "check --app Info.plist --app nsc.xml --ca-file roots.pem --connect 127.0.0.1:\(port)"
            let (result, text) = (try site.scratch.json(command), try site.scratch.pinwatch(command))
            #expect(result.code == code && text.code == code)
            #expect(
                Set(result.json["observations"].list.map { $0["chain"][0]["key"].text }) == ["EC P-256", "RSA 2048"])
            #expect(result.findings("lockout").texts("release") == (code == 0 ? [] : ["Info.plist", "nsc.xml"]))
            let headline = "OUTAGE api.test: all users of Info.plist and nsc.xml locked out [lockout]"
            #expect(text.out.hasPrefix(headline) == (code == 2))
        }
    }

    @Test func theNameIsSentAndAnAddressIsNot() throws {
        try site.scratch.write("idn", chain: try site.renewed(key: site.leaf.key, names: ["xn--bcher-kva.test"]))
        try site.scratch.write("ip", chain: try site.renewed(key: site.leaf.key, names: ["127.0.0.1"]))
        let port = try freePort()
        let servers = [
            server(port, ["ip"]), server(port, ["site"], "server_name api.test 127.0.0.1;"),
            server(port, ["idn"], "server_name xn--bcher-kva.test;"),
        ]
        let nginx = try site.scratch.nginx(port: port, servers.joined())
        defer { withExtendedLifetime(nginx) {} }
        let hosts = "https://user:secret@API.test./v1?x Bücher.test 127.0.0.1"
        let result = try site.scratch.json(
            "check \(hosts) --pin \(site.leaf.pin) --ca-file roots.pem --connect 127.0.0.1:\(port)")
        #expect(result.json["observations"].list.texts("host") == ["api.test", "xn--bcher-kva.test", "127.0.0.1"])
        #expect(result.code == 0 && !result.out.contains("secret"))
    }

    @Test(arguments: ["-tls1_2", "-tls1_3"]) func aServerThatDemandsAClientCertificateIsStillJudged(version: String)
        throws
    {
        try site.scratch.write("issuer.pem", site.issuer.pem)
        let port = try freePort()
        let server = try site.scratch.opensslServer("site", port: port, "-cert_chain issuer.pem -Verify 1 \(version)")
        defer { withExtendedLifetime(server) {} }
        let result = try site.scratch.json(
            "check api.test --pin \(site.leaf.pin) --ca-file roots.pem --connect 127.0.0.1:\(port)")
        #expect(result.outcomes == ["connects"] && result.code == 0)
    }
}

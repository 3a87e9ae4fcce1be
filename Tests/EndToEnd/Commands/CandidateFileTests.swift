import Foundation
import Lab
import Model
import Support
import Testing

@testable import Samples

/// Candidates that pinwatch can read, and that must not be served as they are.
struct CandidateFileTests {
    enum Spoiling: CaseIterable {
        case glued, indented, secondIndented, wide, escapedLineEnds

        func spoil(_ blocks: [String]) -> [UInt8] {
            func indented(_ text: String) -> String { text.lines.map { "  " + $0 }.joined(separator: "\n") }
            return switch self {
            case .glued: Array((blocks.map(\.trimmed) + blocks.suffix(1)).joined().utf8)
            case .indented: Array(indented(blocks.joined()).utf8)
            case .secondIndented: Array((blocks.dropLast().joined() + indented(blocks[blocks.count - 1])).utf8)
            case .wide: Array(blocks.joined().data(using: .utf16)!)
            case .escapedLineEnds: Array(blocks.joined().replacing("\n", with: "\\n").utf8)
            }
        }
    }

    let site = try! Site()

    init() throws { try site.configure() }

    /// Whether real nginx takes the pair, with all of its certificates.
    func nginxServes(_ chain: String, _ key: String) throws -> Bool {
        let port = try freePort()
        let server =
            "server { listen 127.0.0.1:\(port) ssl; ssl_certificate \(site.scratch[chain]); ssl_certificate_key \(site.scratch[key]); }"
        try site.scratch.write(
            "test.conf", "pid test.pid; error_log stderr; events {} http { access_log off; \(server) }")
        guard
            try site.scratch.run([
                "nginx", "-t", "-e", "stderr", "-p", site.scratch.path, "-c", site.scratch["test.conf"],
            ]).code == 0
        else { return false }
        let nginx = try site.scratch.nginx(port: port, server)
        defer { withExtendedLifetime(nginx) {} }
        return try site.scratch.pinwatch("check api.test --connect 127.0.0.1:\(port)").code == 0
    }

    @Test(arguments: Spoiling.allCases, ["bad.pem site.key", "site.pem bad.key"])
    func whatNginxCannotServeIsStoppedByTheGateAndMendedByTheHook(spoiling: Spoiling, pair: String) throws {
        try site.scratch.write("bad.pem", bytes: spoiling.spoil(site.chain.map(\.pem)))
        try site.scratch.write("bad.key", bytes: spoiling.spoil([site.leaf.key.pem]))
        let files = pair.split(separator: " ").map(String.init)
        let flags = "--chain \(files[0]) --key \(files[1])"
        #expect(try !nginxServes(files[0], files[1]))
        #expect(try site.scratch.json("gate \(flags)").problems == ["critical unloadable-file"])
        #expect(try site.scratch.json("hook \(flags)").json["decisions"][0]["action"] == "not-stopped")
        #expect(try site.scratch.json("hook \(flags) --install-to tls").code == 0)
        #expect(try nginxServes("tls/fullchain.pem", "tls/privkey.pem"))
    }

    @Test func whatNginxServesPassesHoweverItWasSaved() throws {
        let text = "subject=caf\u{E9}\n" + site.chain.pem + "the end"
        for bytes in [
            Array(text.replacing("\n", with: "\r\n").utf8), Array(text.data(using: .isoLatin1)!),
            [0xEF, 0xBB, 0xBF] + site.chain.pem.utf8,
        ] {
            try site.scratch.write("saved.pem", bytes: bytes)
            #expect(try nginxServes("saved.pem", "site.key"))
            #expect(try site.scratch.json("gate --chain saved.pem --key site.key").code == 0)
        }
    }

    @Test func everyTinyScalarIsAWeakKey() throws {
        let script = """
            import base64, hashlib
            from cryptography.hazmat.primitives import serialization as s
            from cryptography.hazmat.primitives.asymmetric import ec
            for curve in ec.SECP256R1(), ec.SECP384R1(), ec.SECP521R1():
                for scalar in range(1, 257):
                    info = ec.derive_private_key(scalar, curve).public_key().public_bytes(s.Encoding.DER, s.PublicFormat.SubjectPublicKeyInfo)
                    print(base64.b64encode(hashlib.sha256(info).digest()).decode())
            key = ec.derive_private_key(7, ec.SECP256R1())
            open("tiny.key", "wb").write(key.private_bytes(s.Encoding.PEM, s.PrivateFormat.PKCS8, s.NoEncryption()))
            """
        let pins = try site.scratch.run(["/usr/bin/python3", "-c", script]).out.lines.compactMap(Pin.init(pasted:))
        #expect(pins.indices.filter { !TinyKeys.contains(pins[$0]) } == [255, 511, 767])
        try site.scratch.write("root.key", site.root.key.pem)
        try site.scratch.shell(
            "openssl req -x509 -key tiny.key -CA roots.pem -CAkey root.key -subj /CN=api.test -addext subjectAltName=DNS:api.test -out tiny.pem"
        )
        #expect(
            try site.scratch.json("gate --chain tiny.pem --ca-file roots.pem --pin \(site.root.pin)").problems == [
                "critical weak-key"
            ])
    }

    @Test func aSecretInJSONMayHoldASurrogatePair() throws {
        let chain = Data(site.chain.pem.utf8).base64EncodedString()
        let secret =
            #"{"kind": "Secret", "metadata": {"annotations": {"note": "\ud83d\udd12"}}, "data": {"tls.crt": "\#(chain)"}}"#
        #expect(try site.scratch.json("gate --chain -", input: secret).outcomes == ["connects"])
        #expect(
            try site.scratch.json("gate --chain -", input: String(secret.dropLast())).err.contains("is not valid JSON"))
    }

    @Test func aPastedCertificateIsAnsweredWithItsPin() throws {
        try site.configure(
            apps: "  - { name: shop, pins: [\(inline([Data(site.root.der).base64EncodedString()], "client: okhttp"))] }"
        )
        #expect(try site.scratch.json("lint").findings("malformed-pin")[0]["fix"].text.contains(site.root.pin.base64))
    }

    @Test func aBundleHasTheSameLimitAsPEM() throws {
        let site = try Site()
        let many = try (0...Limits.certificatesInChainFile).map { try LabCertificate(.authority("CA \($0)")).pem }
        try site.scratch.write("many.pem", site.chain.pem + many.joined())
        try site.scratch.shell("openssl crl2pkcs7 -nocrl -certfile many.pem -out many.p7b")
        for file in ["many.pem", "many.p7b"] {
            #expect(try site.scratch.pinwatch("gate --chain \(file)").err.contains("more than the limit of 256"))
        }
    }
}

import Foundation
import Lab
import Model
import Support
import Testing

@testable import Samples

struct ProviderTests {
    let site = try! Site()

    static let forms = ["acm", "key vault", "google", "google list", "akamai", "vault"]

    func json(_ form: String, _ leaf: LabCertificate) throws -> String {
        let issuer = site.issuer.pem
        func deployed(_ own: LabCertificate) -> [String: Any] { ["certificate": own.pem, "trustChain": issuer] }
        let other = try site.renewed(names: ["other.test"])
        let value: Any =
            switch form {
            case "acm": ["Certificate": leaf.pem, "CertificateChain": issuer]
            case "key vault": ["cer": Data(leaf.der).base64EncodedString()]
            case "google": ["pemCertificate": leaf.pem + issuer]
            case "google list": [["pemCertificate": other.pem], ["pemCertificate": leaf.pem + issuer]]
            case "akamai":
                [
                    "production": ["primaryCertificate": deployed(site.leaf)],
                    "staging": [
                        "primaryCertificate": deployed(site.leaf), "multiStackedCertificates": [deployed(leaf)],
                    ],
                ]
            default:
                ["data": ["ca_chain": [issuer, site.root.pem], "certificate": leaf.pem, "private_key": leaf.key.pem]]
            }
        return String(decoding: try JSONSerialization.data(withJSONObject: value), as: UTF8.self)
    }

    @Test(arguments: forms)
    func theGateReadsAProvidersJSON(form: String) throws {
        try site.configure()
        for (key, code) in [(site.backup, 0), (try LabKey(), 2)] {
            try site.scratch.write("answer.json", "\u{FEFF}" + (try json(form, try site.renewed(key: key)[0])))
            let result = try site.scratch.pinwatch("gate --chain answer.json")
            #expect(result.code == code, "\(result.out)\(result.err)")
            #expect(!(result.out + result.err).contains(key.pem.lines[1]))
        }
    }

    @Test(arguments: [
        (#"{"Certificate": {"CertificateArn": "arn"}}"#, "aws acm get-certificate"),
        (#"{"result": [{"type": "universal"}]}"#, "managed_by"),
        (#"{"certificates": [], "nextPageToken": "abc"}"#, "only a part"),
        (#"{"terraform_version": "1.9", "resource_changes": []}"#, "Terraform"),
        (#"{"data": {"private_key": "c2VjcmV0", "certificate": "#, "not valid JSON"),
    ])
    func otherJSONIsRefusedWithWhatToGive(text: String, advice: String) throws {
        try site.configure()
        try site.scratch.write("answer.json", text)
        let result = try site.scratch.pinwatch("gate --chain answer.json")
        #expect(result.code == 3 && result.err.contains(advice) && !result.err.contains("c2VjcmV0"))
    }

    @Test func aRefusalOnStagingIsADangerUntilStagingIsSeenSound() throws {
        let (live, receiver) = (try LabServer(site.chain), try Receiver(in: site.scratch))
        var staging: LabServer? = try LabServer(try site.renewed())
        func look(at address: String) throws -> Finished {
            try site.configure(
                "alerts: [{ type: webhook, url: \"\(receiver.url)/hook\" }]\nendpoints: [{ host: api.test, connect: \"\(live.address)\", staging: \"\(address)\", managed_by: { provider: Akamai, key: own } }]"
            )
            return try site.scratch.json("check --notify")
        }
        #expect(
            try look(at: "\(staging!.address)").json["findings"].list.map { "\($0["state"].text) \($0["code"].text)" }
                == ["at-risk staging-refused"])
        #expect(try look(at: "127.0.0.1:\(try freePort())").code == 1)
        #expect(!receiver.alerts().contains("resolved staging-refused"))
        staging = try LabServer(try site.renewed(key: site.backup))
        #expect(try look(at: "\(staging!.address)").code == 0)
        #expect(receiver.alerts().contains { $0.hasPrefix("resolved") && $0.contains("staging-refused") })
    }

    @Test func aCNAMESuggestsTheProvider() throws {
        let (server, port) = (try LabServer(site.chain), try freePort())
        let flags =
            "-k -C /dev/null -R -h -z -a 127.0.0.1 -p \(port) --pid-file= --local=/#/ --host-record=d1.cloudfront.net,127.0.0.1 --cname=api.test,d1.cloudfront.net"
        let dns = try site.scratch.serve(["dnsmasq"] + flags.split(separator: " ").map(String.init), port: port)
        defer { withExtendedLifetime(dns) {} }
        try site.configure()
        let result = try site.scratch.pinwatch("check api.test:\(server.address.port) --dns 127.0.0.1:\(port)")
        #expect(result.code == 0 && result.out.contains("managed_by: aws"))
    }

    @Test func theRecommendationComesInEachForm() throws {
        try site.certbot(versions: [site.chain], "key_type = ecdsa\nreuse_key = True")
        try site.scratch.write("backup.key", site.backup.pem)
        try site.configure("endpoints: [{ host: api.test, renewal: le, backup_keys: [backup.key] }]")
        let command = "pin site.pem --recommend"
        #expect(try site.scratch.json(command).json["pins"].list.map { $0["pin"].text } == site.pins.map(\.base64))
        #expect(
            try site.gate(
                "<network-security-config>\(try site.scratch.pinwatch(command + " --as android").out)</network-security-config>"
            ).code == 0)
        try site.configure("endpoints: [{ host: api.test, managed_by: some-cdn }]")
        let none = try site.scratch.pinwatch(command + " --as android")
        #expect(none.code == 1 && none.out.isEmpty && none.err.contains("No set of pins will do"))
    }

    @Test(arguments: ["server = https://acme.zerossl.com/v2/DV90", "staging = true"])
    func certbotsOwnSettingsChooseTheNextCA(line: String) throws {
        try site.certbot(versions: [site.chain], "server = https://acme.test/directory")
        try site.configure(apps: "  - { name: shop, pins: [\(inline([site.root.pin, site.backup.pin], "level: ca"))] }")
        #expect(try site.scratch.pinwatch("renewal le").code == 0)
        try site.scratch.write("le/cli.ini", line)
        #expect(try site.scratch.pinwatch("renewal le").out.contains("[next-chain]"))
        try site.scratch.shell("echo 'endpoints: [{ host: api.test, renewal: le }]' >>pinwatch.yaml")
        #expect(try site.scratch.pinwatch("lint").out.contains("[next-chain]"))
    }
}

import Foundation
import Lab
import Model
import Support
import System
import Testing

@testable import Samples

struct PinSetTests: WatchedSite {
    let site = try! Site()
    let server: LabServer
    let receiver: Receiver

    init() throws { (server, receiver) = (try LabServer(site.chain), try Receiver(in: site.scratch)) }

    func sign(_ pins: [Pin]?, _ flags: String = "") throws -> Finished {
        if !Files.exists(site.scratch["k"]) {
            try site.scratch.write("k.pub", try site.scratch.pinwatch("pinset keygen --output k").out)
        }
        try site.scratch.write("pins.yaml", JSON(["api.test": pins ?? []]).compact)
        return try site.scratch.json(
            "pinset sign \(pins == nil ? "--kill-switch" : "pins.yaml") --key k --output set.json \(flags)")
    }

    @Test func aSignedSetVerifiesElsewhereAndBadOnesAreRefused() throws {
        try configure()
        #expect(
            try sign([strayPin(1), strayPin(2)]).problems.contains("critical lockout")
                && sign([site.leaf.pin]).problems == ["critical no-backup-pin"])
        #expect(
            try !Files.exists(site.scratch["set.json"]) && sign(site.pins).json["version"] == 1
                && sign(site.pins).json["version"] == 2)
        let python = """
            import json, base64
            from cryptography.hazmat.primitives import hashes
            from cryptography.hazmat.primitives.asymmetric import ec
            envelope = {name: base64.b64decode(value) for name, value in json.load(open("set.json")).items()}
            key = ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), base64.b64decode(open("k.pub").read()))
            key.verify(envelope["signature"], envelope["payload"], ec.ECDSA(hashes.SHA256()))
            print(*json.loads(envelope["payload"])["pins"]["api.test"])
            envelope["payload"] = envelope["payload"].replace(b":2}", b":9}")
            json.dump({name: base64.b64encode(value).decode() for name, value in envelope.items()}, open("altered.json", "w"))
            """
        #expect(
            try site.scratch.run(["/usr/bin/python3", "-c", python]).out == "\(site.leaf.pin) \(site.backup.pin)\n")
        try site.scratch.shell("openssl pkey -in k -pubout -out k.pem")
        let runs = [
            "set.json --current-version 1", "altered.json", "set.json --current-version 2",
            "set.json --at \((Date() + 91 * .day).iso)",
        ]
        for key in ["k.pub", "k.pem"] {
            #expect(
                try runs.map { try site.scratch.pinwatch("pinset verify \($0) --public-key \(key)").code } == [
                    0, 2, 2, 2,
                ])
        }
    }

    @Test func bothTheDevicesThatTookASetAndThoseThatDidNotAreJudged() throws {
        try configure()
        let next = try LabKey()
        func publish() throws {
            try receiver.reply(to: "set", with: JSON(["body": try site.scratch.read("set.json")]).compact)
        }
        _ = try sign([site.leaf.pin, next.pin])
        let first = try site.scratch.read("set.json")
        try publish()
        try configure(
            apps:
                "  - { name: shop, pins: [\(inline(site.pins))], remote: { url: \"\(receiver.url)/set\", public_key: k.pub } }"
        )
        #expect(try site.scratch.json("check").code == 0)
        try site.certbot(versions: [site.chain], "key_type = ecdsa\nreuse_key = True")
        try site.scratch.shell("grep -v ^state: pinwatch.yaml >stateless.yaml")
        for offline in ["gate --chain site.pem", "forecast --chain site.pem", "renewal le"] {
            #expect(try site.scratch.json(offline).findings("stored-pin-set").count == 1, "\(offline)")
            let stateless = try site.scratch.json("\(offline) --fail-on critical --config stateless.yaml")
            #expect(stateless.problems.contains("warning pins-unreadable"), "\(offline)")
            #expect(stateless.code == 1, "\(offline)")
        }
        try site.scratch.write("backup", chain: try site.renewed(key: site.backup))
        let gates = [
            "site.pem --fetch", "site.pem --replaces site.pem", "backup.pem --replaces site.pem", "backup.pem --fetch",
        ]
        #expect(
            try gates.map { try site.scratch.json("gate --config stateless.yaml --chain \($0)").code } == [0, 0, 1, 2])
        #expect(
            try site.scratch.json("gate --chain backup.pem").findings("lockout").texts("release") == [
                "current with the remote set"
            ])
        #expect(
            try site.scratch.json("forecast").json["coverage"].list.texts("release") == [
                "current", "current with the remote set",
            ])
        _ = try sign(nil, "--not-after 2d")
        try publish()
        #expect(try site.scratch.json("check").problems == ["warning kill-switch", "warning pin-set-expiring"])
        try site.scratch.write("set.json", first)
        try publish()
        try server.serve(try site.renewed(key: next))
        let result = try site.scratch.json("check")
        #expect(result.outcomes == ["refused", "connects"] && result.problems.contains("warning pinset-rollback"))
        try receiver.reply(to: "set", with: #"{"body": "{}"}"#)
        #expect(try site.scratch.json("check").problems.contains("warning pinset-refused"))
        try receiver.reply(to: "set", with: #"{"status": 503}"#)
        #expect(try site.scratch.json("check").outcomes == ["refused", "unknown"])
    }
}

import Foundation
import Lab
import Support
import Testing

@testable import Samples

struct GateTests {
    let site = try! Site(names: ["api.test", "pay.test"])

    init() throws {
        try site.configure(
            apps: "  - { name: shop, share: 20, pins: [\(inline(site.pins, hosts: "api.test, pay.test"))] }")
    }

    @Test func theJSONHasEveryMemberOfTheContract() throws {
        try site.scratch.write("new", chain: try site.renewed())
        let result = try site.scratch.json("gate --chain new.pem")
        let (observation, finding) = (result.json["observations"][0], result.findings("lockout")[0])
        #expect(
            result.json["schema"] == 1 && result.json["status"] == "critical"
                && Date(iso: result.json["at"].text) != nil)
        #expect(observation.keys.isSuperset(of: ["host", "port", "address", "error", "chain", "verdicts"]))
        #expect(observation["chain"].list.map { $0["served"] } == [true, true, false])
        #expect(observation["chain"][0].keys == ["subject", "issuer", "pin", "key", "notBefore", "notAfter", "served"])
        #expect(observation["chain"][0]["issuer"] == "CN=Test Issuing 1")
        #expect(
            result.verdicts[0].keys == [
                "app", "release", "share", "client", "outcome", "pinned", "reason", "matched", "devices",
            ])
        #expect(
            finding.keys.isSuperset(of: [
                "id", "code", "severity", "host", "port", "address", "app", "release", "file", "line", "since",
                "message", "fix",
            ]))
        #expect(try site.scratch.json("gate --chain new.pem").findings("lockout")[0]["id"] == finding["id"])
    }

    @Test func theKeyMustBeTheLeafs() throws {
        try site.scratch.write("backup.key", site.backup.pem)
        #expect(try site.scratch.json("gate --chain site.pem --key site.key").code == 0)
        #expect(try site.scratch.json("gate --chain site.pem --key backup.key").problems == ["critical key-mismatch"])
    }

    @Test func aPinnedNameMayNotBeDropped() throws {
        try site.scratch.write("new", chain: try site.renewed(key: site.leaf.key))
        #expect(try site.scratch.json("gate --chain new.pem").code == 0)
        #expect(
            try site.scratch.json("gate --chain new.pem --replaces site.pem").findings("name-dropped").texts("host")
                == ["pay.test"])
    }

    @Test func aCertificateForNoPinnedHostIsNotPassed() throws {
        try site.scratch.write("new", chain: try site.renewed(names: ["other.test"]))
        #expect(try site.scratch.pinwatch("gate --chain new.pem").code == 3)
        #expect(try site.scratch.json("gate --chain new.pem api.test").verdicts[0]["reason"] == "wrong-host")
    }

    @Test func aWildcardNameIsJudgedAgainstAWildcardPin() throws {
        try site.configure(apps: "  - { name: shop, pins: [\(inline(site.pins, hosts: "\"*.api.test\""))] }")
        try site.scratch.write("new", chain: try site.renewed(names: ["*.api.test"]))
        #expect(try site.scratch.json("gate --chain new.pem").outcomes == ["refused"])
        #expect(try site.scratch.json("check").problems == ["warning unwatched-pattern"])
    }

    @Test func aKubernetesSecretIsReadAsYAMLOrJSON() throws {
        func encoded(_ text: String) -> String { Data(text.utf8).base64EncodedString() }
        let (chain, key, other) = (encoded(site.chain.pem), encoded(site.leaf.key.pem), encoded(site.backup.pem))
        let yaml =
            "apiVersion: v1\nkind: ConfigMap\n---\napiVersion: v1\nkind: Secret\ndata:\n  tls.crt: \(chain)\n  tls.key: \(key)\n"
        let json =
            "{\n\t\"kind\": \"List\",\n\t\"items\": [{\"kind\": \"Secret\", \"data\": {\"tls.crt\": \"\(chain)\", \"tls.key\": \"\(other)\"}}]\n}"
        #expect(try site.scratch.json("gate --chain -", input: yaml).outcomes == ["connects", "connects"])
        let mismatched = try site.scratch.json("gate --chain -", input: json)
        #expect(
            mismatched.problems == ["critical key-mismatch"]
                && !(mismatched.out + mismatched.err).contains(other.prefix(60)))
    }

    @Test func timeIsAParameter() throws {
        let end = try #require(
            Date(
                iso: try site.scratch.json("gate --chain site.pem").json["observations"][0]["chain"][0]["notAfter"].text
            ))
        let reasons = try [end, end + 1, end - 91 * .day].map {
            try site.scratch.json("gate --chain site.pem --at \($0.iso)").verdicts[0]["reason"]
        }
        #expect(reasons == [.null, "expired", "not-yet-valid"])
    }

    @Test func aMissingIntermediateIsNamed() throws {
        try site.scratch.write("leaf.pem", site.leaf.pem)
        #expect(
            try site.scratch.json("gate --chain leaf.pem").problems == [
                "critical invalid-chain", "warning incomplete-chain",
            ])
    }

    @Test(arguments: [("site.key", Int32(0)), ("other.key", 2)])
    func aRequestNeedsTheKeyOfALeafThatIsTheOnlyAnchor(key: String, code: Int32) throws {
        let own = try Site()
        try own.scratch.write("other.key", own.backup.pem)
        try own.scratch.write("res/raw/own.pem", own.leaf.pem)
        let anchors = "<trust-anchors><certificates src=\"@raw/own\"/></trust-anchors>"
        try own.scratch.write(
            "res/xml/app.xml", AppFiles.android(AppFiles.androidDomain("api.test", nil, more: anchors)))
        try own.scratch.shell(
            "openssl req -new -key \(key) -subj /CN=api.test -out new.csr; cat new.csr new.csr >two.csr")
        #expect(try own.scratch.pinwatch("gate api.test --app res/xml/app.xml --chain new.csr").code == code)
        #expect(
            try own.scratch.pinwatch("gate api.test --app res/xml/app.xml --chain two.csr").err.contains(
                "one at a time"))
    }

    @Test func aChainFileOfHundredsIsRefused() throws {
        try site.scratch.write("long.pem", String(repeating: site.chain.pem, count: 129))
        let result = try site.scratch.pinwatch("gate --chain long.pem")
        #expect(result.code == 3)
        #expect(result.err.contains("256"))
    }
}

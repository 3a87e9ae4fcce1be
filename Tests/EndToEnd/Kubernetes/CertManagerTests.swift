import Foundation
import Lab
import Support
import Testing

@testable import Samples

/// `renewal` on cert-manager's objects, and `gate` on a request.
struct CertManagerTests {
    let site = try! Site()
    let issuer = ["cert-manager.io/cluster-issuer": "le"]

    init() throws { try site.configure() }

    func renewal(_ items: String...) throws -> Finished {
        try site.scratch.json("renewal -", input: Objects.list(items))
    }

    @Test func ingressesAndGatewaysAskForCertificates() throws {
        let rekeying = issuer.merging(["cert-manager.io/private-key-rotation-policy": "Always"]) { $1 }
        #expect(try renewal(Objects.gateway(rekeying)).problems == ["warning renewal-will-rekey"])
        #expect(
            try renewal(Objects.ingress(["kubernetes.io/tls-acme": "true"])).problems == ["warning renewal-unknown"])
        #expect(try renewal(Objects.gateway(rekeying, mode: "Passthrough")).code == 3)
        #expect(try renewal(Objects.ingress(["kubernetes.io/tls-acme": "false"])).code == 3)
    }

    @Test func aPatchThatItsOwnerWillUndoDoesNotCount() throws {
        let result = try renewal(
            Objects.certificate(policy: "Never", owner: ("Gateway", "front")), Objects.gateway(issuer))
        let fix = result.findings("renewal-unknown").texts("fix")
        #expect(
            fix == [
                "Run `kubectl annotate gateways.gateway.networking.k8s.io front -n shop cert-manager.io/private-key-rotation-policy=Never --overwrite`."
            ])
    }

    @Test func theKeyThatIsKeptIsTheSecrets() throws {
        func problems(_ members: [String: String]) throws -> Set<String> {
            try renewal(
                Objects.certificate(policy: "Never"),
                Objects.secret(members: members.merging(["tls.crt": site.chain.pem]) { $1 })
            ).problems
        }
        #expect(try problems(["tls.key": site.leaf.key.pem]) == [])
        #expect(try problems(["tls.key": ""]) == ["warning renewal-will-rekey"])
        #expect(try problems([:]) == ["warning renewal-unknown"])
        #expect(try problems(["tls.key": try LabKey().pem]) == ["warning renewal-will-rekey", "critical key-mismatch"])
    }

    @Test func aRenewalThatHasBegunHasItsKeyAlready() throws {
        let begun = Objects.certificate(policy: "Never", status: #"{"nextPrivateKeySecretName": "next"}"#)
        let secret = Objects.secret("api-tls", site.chain)
        let refused = try renewal(begun, secret, Objects.secret("next", members: ["tls.key": try LabKey().pem]))
        #expect(refused.findings("renewal-will-rekey")[0]["fix"].text.contains("kubectl delete secret next -n shop"))
        #expect(try renewal(begun, secret, Objects.secret("next", members: ["tls.key": site.backup.pem])).code == 0)
        #expect(try renewal(begun, secret).problems == ["warning renewal-unknown"])
    }

    @Test(
        arguments: [
            ("", 60), (#""renewBefore": "240h0m0s","#, 80), (#""renewBefore": "2400h","#, 60),
            (#""renewBeforePercentage": 10,"#, 81),
            (#""renewBefore": "2400h", "renewBeforePercentage": 50,"#, 45),
            (#""renewal": {"policy": "Disabled"},"#, nil),
        ] as [(String, Double?)])
    func aRenewalIsDatedAsCertManagerDatesIt(spec: String, days: Double?) throws {
        let lineage = try renewal(
            Objects.certificate(policy: "Never", spec: spec), Objects.secret("api-tls", site.chain)
        ).json["renewals"][0]
        let end = try #require(Date(iso: lineage["notAfter"].text))
        #expect(Date(iso: lineage["due"].text).map { (90 - end.timeIntervalSince($0) / .day).rounded() } == days)
    }

    @Test(
        arguments: [("Never", nil), ("Always", "warning renewal-will-rekey"), (nil, "warning renewal-unknown")]
            as [(String?, String?)])
    func aPinnedPrivateCAMustKeepItsKey(policy: String?, problem: String?) throws {
        try site.configure(apps: "  - { name: shop, pins: [\(inline([site.issuer.pin, strayPin()], "level: ca"))] }")
        let files = [
            Objects.certificate("ca", policy: policy, host: "ca.invalid", spec: #""isCA": true,"#),
            Objects.secret("ca", [site.issuer]),
            Objects.certificate(policy: "Always", spec: #""issuerRef": {"name": "own"},"#),
            Objects.secret("api-tls", site.chain),
        ]
        for (index, text) in files.enumerated() { try site.scratch.write("objects/\(index).json", text) }
        #expect(try site.scratch.json("renewal objects").problems == Set([problem].compactMap(\.self)))
        try site.scratch.write(
            "objects/issuer.json", Objects.object("Issuer", "own", #""spec": {"ca": {"secretName": "ca"}}"#))
        #expect(try site.scratch.json("renewal objects").problems == Set([problem].compactMap(\.self)))
    }

    @Test func aLostNameAndAnotherIssuerAreNoticed() throws {
        let secret = Objects.secret("api-tls", site.chain, annotations: ["cert-manager.io/issuer-name": "old"])
        #expect(
            try renewal(Objects.certificate(policy: "Never", host: "www.test"), secret).problems == [
                "critical name-dropped"
            ])
        let moved = Objects.certificate(policy: "Never", spec: #""issuerRef": {"name": "new"},"#)
        #expect(try renewal(moved, secret).problems == [])
        try site.configure(apps: "  - { name: shop, pins: [\(inline([site.root.pin, strayPin()], "level: ca"))] }")
        #expect(try renewal(moved, secret).problems == ["warning renewal-unknown"])
    }

    @Test func oneNameInTwoNamespacesIsTwoLineages() throws {
        let staging = Objects.certificate(policy: "Never").replacing("\"shop\"", with: "\"staging\"")
        #expect(try renewal(staging, Objects.certificate(policy: "Always")).problems == ["warning renewal-will-rekey"])
    }

    @Test func aClusterThatCannotBeListedIsAGap() throws {
        let server = try LabServer(site.chain)
        try site.configure("kubernetes: { url: \"https://127.0.0.1:\(try freePort())\" }")
        #expect(try site.scratch.json("check --connect \(server.address)").problems == ["warning renewal-unknown"])
    }

    @Test func theGateJudgesARequestByItsKeyAlone() throws {
        func gate(_ key: LabKey, pins: String, _ flags: String = "") throws -> Int32 {
            try site.configure(apps: "  - { name: shop, pins: [\(pins)] }")
            return try site.scratch.pinwatch("gate --chain - " + flags, input: try site.request(for: key)).code
        }
        let stranger = try LabKey()
        #expect(try gate(site.backup, pins: inline(site.pins)) == 0)
        #expect(try gate(stranger, pins: inline(site.pins)) == 2)
        #expect(try gate(stranger, pins: inline([site.issuer.pin, strayPin()], "level: ca")) == 0)
        #expect(try gate(stranger, pins: inline([site.leaf.pin, site.root.pin], "level: any")) == 1)
        #expect(
            try gate(stranger, pins: inline([site.leaf.pin, site.issuer.pin], "level: any"), "--replaces site.pem") == 0
        )
        #expect(try gate(site.backup, pins: inline(site.pins, hosts: "www.test")) == 3)
        #expect(try gate(site.backup, pins: inline(site.pins), "--key site.key") == 3)
    }
}

import Foundation
import Lab
import Model
import Support
import Testing

@testable import Samples

/// Where Android's path rules differ from OpenSSL's.
struct AndroidPathTests {
    let site = try! Site()

    func outcomes(_ chain: [LabCertificate], anchor: LabCertificate) throws -> [String] {
        try site.scratch.write("res/raw/ca.pem", anchor.pem)
        let anchors = "<trust-anchors><certificates src=\"@raw/ca\"/></trust-anchors>"
        return try site.gate(AppFiles.android(AppFiles.androidDomain("api.test", nil, more: anchors)), chain: chain)
            .outcomes
    }

    @Test func aLeafWithAnAnchorsNameAndKeySurvivesItsRenewal() throws {
        #expect(try outcomes(try site.renewed(key: site.leaf.key), anchor: site.leaf) == ["connects"])
        #expect(try outcomes(try site.renewed(), anchor: site.leaf) == ["refused"])
    }

    @Test(arguments: [
        ("extendedKeyUsage", "clientAuth", "connects", "connects"),
        ("basicConstraints", "CA:FALSE", "connects", "refused"),
        ("nameConstraints", "excluded;DNS:api.test", "connects", "refused"),
        ("policyConstraints", "requireExplicitPolicy:0", "connects", "refused"),
    ])
    func onlyAnAnchorsNameAndKeyCount(name: String, value: String, asAnchor: String, asIntermediate: String) throws {
        var request = LabCertificate.Request.authority("Odd CA")
        request.extensions[name] = value
        // OpenSSL 3.0 leaks the policy constraints of a certificate that names no policy.
        request.extensions["certificatePolicies"] = "DER:30:06:30:04:06:02:2A:03"
        let odd = try site.root.issue(request)
        let chain = [try odd.issue(.server(["api.test"])), odd]
        #expect(try outcomes(chain, anchor: odd) == [asAnchor])
        #expect(try outcomes(chain, anchor: site.root) == [asIntermediate])
    }

    @Test(arguments: [("anyExtendedKeyUsage", "connects"), ("clientAuth", "refused")])
    func theLeafsExtendedKeyUsageIsRead(usage: String, outcome: String) throws {
        var request = LabCertificate.Request.server(["api.test"])
        request.extensions["extendedKeyUsage"] = usage
        #expect(try outcomes([try site.issuer.issue(request), site.issuer], anchor: site.root) == [outcome])
    }

    @Test func itStopsWhereTheIssuerIsTheSubject() throws {
        let successor = try site.root.issue(.authority("Test Root"))
        #expect(
            try outcomes([try successor.issue(.server(["api.test"])), successor], anchor: site.root) == ["refused"])
    }
}

import Foundation
import Lab
import Model
import Testing

@testable import Samples

private let (one, two) = (strayPin(1), strayPin(2))

struct CodeTests {
    let site = try! Site()

    func inspect(_ files: [String: String], _ flags: String = "") throws -> Finished {
        for (name, text) in files { try site.scratch.write("repo/" + name, text) }
        return try site.scratch.json("inspect repo \(flags)")
    }

    @Test(arguments: [
        "CertificatePinner.Builder().add(config.host, \"sha256/\(one)\").build()",
        "CertificatePinner.Builder().add(\"api.test\", BuildConfig.PIN).build()",
        "val host = \"other.test\"\nfun f(host: String) = CertificatePinner.Builder().add(host, \"sha256/\(one)\").build()",
        "var P = \"sha256/\(one)\"\nP = load()\nCertificatePinner.Builder().add(\"api.test\", P).build()",
        "val b = CertificatePinner.Builder()\nconfigure(b)",
        "CertificatePinner.Builder().apply { if (prod) add(\"api.test\", \"sha256/\(one)\") else add(\"api.test\", \"sha256/LEAF\") }.build()",
        "val A = B\nval B = A\nCertificatePinner.Builder().add(\"api.test\", A).build()",
    ])
    func whatIsDecidedLaterIsNeverCovered(code: String) throws {
        try site.scratch.write("A.kt", code.replacing("LEAF", with: site.leaf.pin.base64))
        let result = try site.scratch.json("gate --chain site.pem --ca-file roots.pem --app A.kt api.test")
        #expect(result.outcomes == ["unknown"] && result.problems == ["warning pins-unreadable"])
    }

    @Test func aTreeKeepsBuildsAndFlavoursApart() throws {
        let pinner = "CertificatePinner.Builder().add(Hosts.API, BuildConfig.PIN, getString(R.string.spare)).build()"
        let stray = "CertificatePinner.Builder().add(\"stray.test\", \"sha256/\(one)\").build()"
        func flavor(_ name: String, _ pin: Pin) -> String {
            "\(name) { buildConfigField \"String\", \"PIN\", '\"sha256/\(pin)\"' }"
        }
        let files = [
            "app/src/main/java/A.kt": pinner,
            "app/src/main/java/Hosts.kt": "object Hosts { const val API = \"a.test\" }",
            "app/src/main/res/values/net.xml": "<resources><string name=\"spare\">sha256/\(two)</string></resources>",
            "app/build.gradle": "productFlavors { \(flavor("north", one))\n\(flavor("south", strayPin(3))) }",
            "app/src/debug/java/B.kt": stray, "app/src/androidTest/java/B.kt": stray, "app/build/B.kt": stray,
            "node_modules/B.kt": stray,
        ]
        #expect(try inspect(files).problems == ["warning pins-unreadable"])
        let result = try inspect(files, "--flavor north")
        #expect(
            result.policies == ["a.test \(one) \(two)"]
                && result.json["policies"][0]["pins"][0]["file"] == "repo/app/build.gradle")
    }

    @Test(arguments: [("PublicKeysTrustEvaluator", "connects"), ("PinnedCertificatesTrustEvaluator", "refused")])
    func aBundledCertificateSurvivesARenewalOnlyByItsKey(evaluator: String, outcome: String) throws {
        try site.scratch.write(
            "repo/Net.swift", "let m = ServerTrustManager(evaluators: [\"api.test\": \(evaluator)()])")
        try site.scratch.write("repo/api.cer", bytes: site.leaf.der)
        try site.scratch.write("new", chain: try site.renewed(key: site.leaf.key))
        #expect(
            try ["site", "new"].flatMap {
                try site.scratch.json("gate --chain \($0).pem --ca-file roots.pem --app repo").outcomes
            } == ["connects", outcome])
    }

    @Test func aCertificateOrAHeaderCanBeTheSource() throws {
        try site.scratch.write("header", "Public-Key-Pins: pin-sha256=\"\(one)\"; pin-sha256=\"\(two)\"; max-age=60\n")
        #expect(
            try site.scratch.json("inspect site.pem header").policies == [
                "api.test \(site.leaf.pin)", "* \(one) \(two)",
            ])
    }
}

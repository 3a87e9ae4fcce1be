import Foundation
import Lab
import Model
import Testing

private let (one, two) = (strayPin(1), strayPin(2))

struct CodeTests {
    let site = try! Site()

    func inspect(_ files: [String: String], _ flags: String = "") throws -> Finished {
        for (name, text) in files { try site.scratch.write("repo/" + name, text) }
        return try site.scratch.json("inspect repo \(flags)")
    }

    @Test(arguments: [
        (
            "A.kt",
            "CertificatePinner.Builder().add(\"a.test\", \"sha256/\(one)\") // x\n/* .add(\"b.test\", \"x\") */.add(\"a.test\", \"sha256/\(two)\").build()"
        ),
        (
            "A.kt",
            "const val H = \"a.test\"\nval P: List<String> = listOf(\"\(one)\",\n\"\(two)\")\nval p = CertificatePinner.Builder().apply { P.forEach { add(H, \"sha256/$it\") } }.build()"
        ),
        (
            "A.kt",
            "val P = \"sha256/\(one),sha256/\(two)\"\nval p = CertificatePinner.Builder().add(URI(\"https://a.test/v1\").host, *P.split(\",\").toTypedArray()).build()"
        ),
        (
            "A.java",
            "static final String[] P = {\"\(one)\", \"\(two)\"};\nCertificatePinner.Builder b = new CertificatePinner.Builder();\nfor (String p : P) b.add(\"a.test\", \"sha256/\" + p);\nreturn b.build();"
        ),
        (
            "A.kt",
            "val b = CertificatePinner.Builder()\nif (BuildConfig.DEBUG) { b.add(\"a.test\", \"sha256/\(strayPin(3))\") } else { b.add(\"a.test\", \"sha256/\(one)\", \"sha256/\(two)\") }\nb.build()"
        ),
        (
            "A.swift",
            "let pins = [\"\(one)\", \"\(two)\"]\nfunc d(_ h: [String]) -> [String: Any] { return [kTSKPublicKeyHashes: h] }\n#if DEBUG\nlet c = [kTSKPinnedDomains: [:]]\n#else\nlet c = [kTSKPinnedDomains: [\"a.test\": d(pins)]]\n#endif"
        ),
        (
            "A.m",
            "#define PIN @\"\(one)\"\nid c = @{kTSKPinnedDomains: @{@\"a.test\": @{kTSKEnforcePinning: @YES, kTSKPublicKeyHashes: @[PIN, @\"\(two)\"]}}};"
        ),
        (
            "a.ts",
            "await initializeSslPinning({'a.test': {includeSubdomains: false, publicKeyHashes: ['\(one)', '\(two)']}})"
        ),
        ("get.sh", "curl --pinnedpubkey 'sha256//\(one);sha256//\(two)' \\\n https://a.test/x"),
    ])
    func pinsInCodeAreRead(name: String, code: String) throws {
        let result = try inspect([name: code])
        #expect(result.policies == ["a.test \(one) \(two)"] && result.problems == [], "\(result.out)")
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
            "app/build.gradle": "productFlavors { \(flavor("pro", one))\n\(flavor("pre", strayPin(3))) }",
            "app/src/debug/java/B.kt": stray, "app/src/androidTest/java/B.kt": stray, "app/build/B.kt": stray,
            "node_modules/B.kt": stray,
        ]
        #expect(try inspect(files).problems == ["warning pins-unreadable"])
        let result = try inspect(files, "--flavor pro")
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

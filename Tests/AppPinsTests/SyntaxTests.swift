import Model
import Testing
import Verdicts

@testable import Samples

private let (one, two) = (strayPin(1), strayPin(2))

struct SyntaxTests {
    @Test(arguments: [
        (
            "A.kt",
            "CertificatePinner.Builder().add(\"a.test\", \"sha256/\(one)\", \"sha256/\(two)\")\n/* old: /* x */ .add(\"a.test\", \"sha256/\(strayPin(3))\") */.build()"
        ),
        (
            "A.java",
            "new CertificatePinner.Builder().add(\"a.test\", \"sha256/\(one)\") /* res/* */ .add(\"a.test\", \"sha256/\(two)\").build();"
        ),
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
        let sources = try CodeSample(name, [name: code]).read()
        #expect(sources.flatMap(\.policies).map(\.pattern.written) == ["a.test"])
        #expect(sources.flatMap(\.policies).flatMap(\.pins).map(\.pin) == [one, two])
        #expect(sources.flatMap(\.problems).isEmpty)
    }
}

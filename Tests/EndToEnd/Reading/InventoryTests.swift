import Foundation
import Lab
import Model
import Support
import Testing

@testable import Samples

/// What an app holds decides, whether or not its code can be read.
struct InventoryTests {
    let site = try! Site()
    var scratch: Scratch { site.scratch }
    let check = "func ok(_ t: SecTrust) -> Bool { Vault.accepts(SecTrustCopyKey(t)) }"

    func gate(_ chain: [LabCertificate], _ flags: String = "--app app --ca-file roots.pem") throws -> Finished {
        try scratch.write("new.pem", chain.pem)
        return try scratch.json("gate api.test --chain new.pem --replaces site.pem \(flags)")
    }

    func pinTheRoot() throws {
        try scratch.write(
            "app/Info.plist", AppFiles.ats(AppFiles.atsDomain("api.test", ca: [site.root.pin, strayPin()])))
    }

    @Test func aGapBlocksOnlyWhatItMight() throws {
        try scratch.write("app/Guard.swift", check)
        let (same, sibling) = (try site.renewed(key: site.leaf.key), try site.root.issue(.authority("Sibling")))
        #expect(try [gate(same).code, gate(try site.renewed()).code] == [0, 1])
        try scratch.write("app/issuer.pem", site.issuer.pem)
        #expect(
            try [gate(same).code, gate([try sibling.issue(.server(["api.test"]), key: site.leaf.key), sibling]).code]
                == [0, 1])
        try scratch.write("app/server.pem", site.leaf.pem)
        #expect(try gate(same).code == 1)
    }

    @Test(arguments: ["core/lib.rs", "core/keys.toml", "assets/known.txt"])
    func theServedKeyInAnyLanguageIsAGapAlsoOnceSaved(file: String) throws {
        try pinTheRoot()
        try scratch.write("app/" + file, "// \"\(site.leaf.pin)\"")
        #expect(try gate(try site.renewed()).code == 0)
        try scratch.write("app/" + file, "known = \"\(site.leaf.pin.digest.hex)\"")
        try scratch.pinwatch("inspect app --release 1 --save 1.json")
        for app in ["app", "1.json"] {
            #expect(try gate(try site.renewed(), "--app \(app) --ca-file roots.pem").outcomes == ["unknown"])
        }
    }

    @Test func aBundledAnchorIsReadWithItsHostAndPort() throws {
        try scratch.write("app/res/raw/ours.pem", site.root.pem)
        try scratch.write(
            "app/Api.kt",
            "fun api() { val s = load(R.raw.ours)\nval f = TrustManagerFactory.getInstance(a)\nf.init(s)\nbaseUrl(\"https://api.test:8443/\") }"
        )
        let other = try LabCertificate(.authority("Other Root"))
        try scratch.write("roots.pem", site.root.pem + other.pem)
        #expect(try [gate(try site.renewed()).code, gate([try other.issue(.server(["api.test"]))]).code] == [0, 2])
        #expect(try scratch.pinwatch("init app --output -").out.contains("api.test:8443"))
    }

    @Test(arguments: [
        ["Api.kt": "baseUrl(BuildConfig.URL)\nopen(\"https://www.test/privacy\")"],
        ["Api.kt": "open(\"https://www.test/help\")"],
        ["Api.kt": "baseUrl(\"https://pay.test/\")", "Orders.kt": "val r = client().get(path)"],
    ])
    func anAnchorIsNotTiedToAHostThatMayNotBeItsOnlyOne(files: [String: String]) throws {
        try scratch.write("app/res/raw/ours.pem", site.root.pem)
        for (name, text) in files {
            try scratch.write(
                "app/" + name,
                name == "Api.kt"
                    ? "fun client() { val s = load(R.raw.ours)\nval f = TrustManagerFactory.getInstance(a)\nf.init(s)\n\(text) }"
                    : text)
        }
        #expect(try gate(try site.renewed()).outcomes == ["unknown"])
    }

    @Test(arguments: ["", "Own"])
    func anEvaluatorIsReadWithItsNamedCertificateAndHosts(prefix: String) throws {
        try scratch.write("root.pem", site.root.pem)

        try scratch.write(
            "app/Net.swift",
            """
            func manager() -> ServerTrustManager {
                let root = load("ours")
                let evaluator = \(prefix)PinnedCertificatesTrustEvaluator(certificates: [root])
                var all: [String: ServerTrustEvaluating] = [:]
                for host in ["api.test", "b.test"] { all[host] = evaluator }
                return ServerTrustManager(evaluators: all)
            }
            """)
        if !prefix.isEmpty {
            try scratch.write(
                "app/Evaluator.swift",
                """
                class OwnPinnedCertificatesTrustEvaluator {
                    func evaluate(_ t: SecTrust) -> Bool { !pinned.isDisjoint(with: [SecCertificateCopyData(SecTrustGetCertificateAtIndex(t, 0))]) }
                }
                """)
        }
        try scratch.shell("openssl x509 -in root.pem -outform der >app/ours.cer")
        let other = try LabCertificate(.authority("Other Root"))
        try scratch.write("roots.pem", site.root.pem + other.pem)
        #expect(try gate(try site.renewed()).outcomes == ["connects"])
        #expect(try gate([try other.issue(.server(["api.test"]))]).code == 2)
    }

    @Test func aMismatchIsUnknownWhereTheBuildDecidesOnEnforcement() throws {
        let setting = "<key>TSKEnforcePinning</key><string>$(ON)</string>"
        try scratch.write(
            "app/Info.plist", AppFiles.trustKit(AppFiles.trustKitDomain("api.test", site.pins, more: setting)))
        #expect(try gate(try site.renewed(key: site.backup)).code == 0)
        let mismatch = try gate(try site.renewed())
        #expect(mismatch.code == 1)
        #expect(mismatch.problems.contains("warning pins-unreadable"))
    }

    @Test func aSecondPlaceholderIsNoOldAdvice() throws {
        let dummies = [UInt8(0), 0xFF].map { Pin(digest: Array(repeating: $0, count: 32)) }
        try scratch.write(
            "one.xml", AppFiles.android(AppFiles.androidDomain("api.test", site.pins + dummies.prefix(1))))
        try scratch.write("two.xml", AppFiles.android(AppFiles.androidDomain("api.test", site.pins + dummies)))
        #expect(try scratch.pinwatch("lint two.xml --previous one.xml --chain site.pem --ca-file roots.pem").code == 1)
    }

    @Test func anAnchorMayBeNamedByTheOneFileThatUsesIt() throws {
        try scratch.write("app/res/raw/ours.dat", site.root.pem)
        try scratch.write(
            "app/Trust.java",
            "class Trust { static Object of(InputStream in) { TrustManagerFactory.getInstance(a).init(store(in)); } }")
        try scratch.write(
            "app/Main.java",
            "class Main { String URL = \"https://api.test\"; Object o = get(Trust.of(openRawResource(R.raw.ours)), URL); }"
        )
        #expect(try gate(try site.renewed()).outcomes == ["connects"])
        try scratch.write("app/Other.java", "class Other { Object o = Trust.of(download()); }")
        #expect(try gate(try site.renewed()).outcomes == ["unknown"])
    }

    @Test func aFingerprintInAnArrayOfBytesIsHeld() throws {
        let digest = try #require(
            Pin(
                pasted: try scratch.shell("openssl x509 -in site.pem -outform der | openssl sha256 -binary | base64")
                    .trimmed)
        ).digest
        try scratch.write(
            "app/Guard.swift",
            check + "\nlet known: [UInt8] = [\(digest.map { "0x" + [$0].hex }.joined(separator: ", "))]")
        #expect(try gate(try site.renewed(key: site.leaf.key)).code == 1)
    }

    @Test func aDraftWithAPinThatIsNotKnownLeavesThePinsOpen() throws {
        try scratch.write(
            "app/Net.kt",
            "val p = CertificatePinner.Builder().add(\"api.test\", live(), \"sha256/\(site.backup.pin)\").build()")
        #expect(try scratch.pinwatch("init app --output -").out.contains("sha256: [PIN]"))
    }

    @Test func aDraftGuessesNoHostAndPoolsNoBranches() throws {
        let add = { (pin: Pin) in "b.add(h, \"sha256/\(pin)\")" }
        try scratch.write(
            "app/Net.kt",
            "fun p() {\nval b = CertificatePinner.Builder()\nif (live()) { \(add(site.leaf.pin)) } else { \(add(site.backup.pin)) }\nreturn b.build()\n}"
        )
        try scratch.write("app/Urls.kt", "const val BASE_URL = \"https://api.test/\"")
        let draft = try scratch.pinwatch("init app --output -").out
        #expect(
            draft.contains("{ hosts: [\"HOST\"], sha256: [PIN]")
                && draft.contains("\(site.leaf.pin); or \(site.backup.pin)"))
        try scratch.write("pinwatch.yaml", draft.replacing("# - { hosts", with: "- { hosts"))
        #expect(try scratch.pinwatch("lint").err.contains("in place of HOST"))
    }

    @Test func anEntryIsHeldAgainstTheWholeTreeAndTheReleaseGateHonoursIt() throws {
        try scratch.write("app/Guard.swift", check)
        try scratch.write("app/regions.json", #"{"EU": "\#(site.leaf.pin),\#(site.backup.pin)"}"#)
        try site.configure(apps: "  - { name: shop, pins: [app, \(inline(site.pins, "stands_for: Guard.swift"))] }")
        try scratch.pinwatch("inspect app --release 1 --save 1.json")
        #expect(try scratch.pinwatch("lint app --previous 1.json --chain site.pem").code == 0)
        try scratch.write("app/regions.json", #"{"EU": "\#(strayPin()),\#(site.backup.pin)"}"#)
        #expect(try gate(try site.renewed(key: site.backup), "").outcomes == ["unknown"])
    }

    @Test func oldAdviceDoesNotFailAnUnchangedBuild() throws {
        try scratch.write("one.xml", AppFiles.android(AppFiles.androidDomain("api.test", [site.leaf.pin])))
        try scratch.write("two.xml", AppFiles.android(AppFiles.androidDomain("api.test", site.pins)))
        #expect(
            try ["one", "two"].map {
                try scratch.pinwatch("lint one.xml --previous \($0).xml --chain site.pem --ca-file roots.pem").code
            } == [0, 1])
    }

    @Test func aPinInALibrarysClassesIsFoundWithNoChainInUse() throws {
        try scratch.write("aar/AndroidManifest.xml", "<manifest package=\"test.sdk\"/>")
        try scratch.write(
            "aar/res/xml/pins.xml", AppFiles.android(AppFiles.androidDomain("api.test", [site.root.pin, strayPin()])))
        for (text, outcome) in [("nothing", "connects"), ("sha256/\(site.leaf.pin)", "unknown")] {
            try scratch.write("Net.class", text)
            try scratch.shell(
                "rm -f sdk.aar aar/classes.jar; zip -q aar/classes.jar Net.class; cd aar; zip -qr ../sdk.aar .")
            try scratch.write("candidate.pem", try site.renewed().pem)
            try pinTheRoot()
            try scratch.shell("cp sdk.aar app")
            for app in ["sdk.aar", "app"] {
                #expect(
                    try scratch.json("gate --chain candidate.pem --app \(app) --ca-file roots.pem").outcomes == [
                        outcome
                    ])
            }
        }
    }

    @Test(arguments: [
        ("www/app.min.js", 0, ""), ("assets/index.android.bundle", 0, ""), ("main.jsbundle", 2 << 20, ""),
        ("app.js", 0, #"var q=/["]/g;"#), ("app.js", 0, #"s.replace(/\//g,"[");"#),
    ])
    func aScriptsPinIsNotExplainedByAnotherStacks(file: String, padding: Int, start: String) throws {
        try scratch.write("app/Info.plist", AppFiles.ats(AppFiles.atsDomain("other.test", leaf: site.pins)))
        #expect(try gate(try site.renewed()).code == 0)
        let call = "initializeSslPinning({\"api.test\":{publicKeyHashes:[\"\(site.leaf.pin)\",\"\(strayPin())\"]}});"
        try scratch.write("app/" + file, start + call + String(repeating: " ", count: padding))
        #expect(try [1, 2].contains(gate(try site.renewed()).code))
    }

    @Test func filesThatOnlyLookLikeCodeOrPinsAreSkipped() throws {
        try pinTheRoot()
        let packet =
            Array("G\0\u{11} sha256/\(strayPin()) initializeSslPinning".utf8) + [UInt8](repeating: 0xFF, count: 188)
        try scratch.write("app/intro.ts", bytes: Array(repeatElement(packet.prefix(188), count: 8).joined()))
        let appleDouble: [UInt8] = [0, 5, 0x16, 7, 0, 2, 0, 0]
        try scratch.write("app/._Info.plist", bytes: appleDouble)
        try scratch.write("app/._api.ts", bytes: appleDouble + Array(strayPin().base64.utf8))
        #expect(try gate(try site.renewed()).code == 0)
    }
}

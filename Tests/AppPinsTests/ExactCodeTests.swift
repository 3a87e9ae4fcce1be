import Model
import Testing
import Verdicts

@testable import Samples

/// Forms of pinning whose hosts and pins the files settle.
struct ExactCodeTests {
    @Test(arguments: [
        CodeSample(
            "a table of structs in another file",
            [
                "T.swift":
                    "struct Server { let name: String }\nlet servers = [Server(name: \"a.test\", hashes: [\"ONE\", \"TWO\"])]",
                "A.swift":
                    "var all = [String: Any]()\nfor s in servers { all[s.name] = [kTSKPublicKeyHashes: s.hashes] }\nstart([kTSKPinnedDomains: all])",
            ]),
        CodeSample(
            "gradle.properties",
            [
                "gradle.properties": "first=sha256/ONE\nsecond = sha256/TWO",
                "build.gradle.kts":
                    #"buildConfigField("String", "A", "\"${property("first")}\""); buildConfigField("String", "B", "\"$second\"")"#,
                "A.kt": #"val p = CertificatePinner.Builder().add("a.test", BuildConfig.A, BuildConfig.B).build()"#,
            ]),
        CodeSample(
            "the flavour for production",
            [
                "build.gradle": #"""
                productFlavors {
                    pre { buildConfigField "String", "URL", '"https://pre.test/"' }
                    pro { buildConfigField "String", "URL", '"https://a.test/"' }
                }
                """#,
                "A.kt":
                    #"val p = CertificatePinner.Builder().add(URI(BuildConfig.URL).host, "sha256/ONE", "sha256/TWO").build()"#,
            ]),
        CodeSample(
            "a config that only a test flavour replaces",
            [
                "app/src/main/res/xml/net.xml": AppFiles.android(AppFiles.androidDomain("a.test", CodeSample.pins)),
                "app/src/uiAutomation/res/xml/net.xml": "<network-security-config/>",
            ]),
        CodeSample(
            "the property list of the release",
            [
                "A.xcodeproj/project.pbxproj": ["Staging", "Release"].map {
                    "isa = XCBuildConfiguration;\nINFOPLIST_FILE = \($0)-Info.plist;\nname = \($0);\n"
                }.reduce("{\n", +),
                "Release-Info.plist": AppFiles.ats(AppFiles.atsDomain("a.test", ca: CodeSample.pins)),
                "Staging-Info.plist": AppFiles.ats(AppFiles.atsDomain("s.test", ca: CodeSample.pins)),
            ]),
        CodeSample(
            "resources, by way of a context",
            [
                "res/values/strings.xml": #"<resources><string name="a">sha256/ONE</string></resources>"#,
                "A.java":
                    #"Object p = new CertificatePinner.Builder().add("a.test", getResources().getString(R.string.a), "sha256/TWO").build();"#,
            ]),
        CodeSample(
            "a helper with variables of its own",
            [
                "A.java": #"""
                class A {
                    static String hostOf(String url) {
                        try {
                            String name = new URI(url).getHost();
                            return name.startsWith("www.") ? name.substring(4) : name;
                        } catch (URISyntaxException e) { return null; }
                    }
                    Object p = new CertificatePinner.Builder().add(hostOf("https://www.a.test/"), "sha256/ONE", "sha256/TWO").build();
                }
                """#
            ]),
        CodeSample("an injected config", CodeSample.injectedConfig),
        CodeSample(
            "a variant's own config",
            ["main", "prod", "prodRelease"].reduce(into: [:]) { files, name in
                files["app/src/\(name)/res/xml/net.xml"] = AppFiles.android(
                    AppFiles.androidDomain("a.test", name == "prodRelease" ? CodeSample.pins : [strayPin(3)]))
            }),
        CodeSample("the flavour of one dimension of two", CodeSample.dimensions(tier: ""), flavor: "free"),
        CodeSample("a variant's name", CodeSample.dimensions(tier: "OTHER"), flavor: "freeProd"),
        CodeSample(
            "a helper that ends its file",
            [
                "A.kt":
                    #"val p = CertificatePinner.Builder().add(name(), "sha256/ONE", "sha256/TWO").build()\#nfun name() = "a.test""#
            ]),
        CodeSample(
            "a setting of the build that turns enforcement on",
            [
                "Info.plist": AppFiles.trustKit(
                    AppFiles.trustKitDomain(
                        "a.test", CodeSample.pins, more: "<key>TSKEnforcePinning</key><string>$(ON)</string>"))
            ]),
        CodeSample(
            "a plug-in's options",
            ["app.config.ts": #"export default { plugins: [["x", { sslPinning: { "a.test": ["ONE", "TWO"] } }]] }"#]),
        CodeSample(
            "C#",
            [
                "Info.plist": AppFiles.ats(AppFiles.atsDomain("$(SERVER)", leaf: CodeSample.pins)),
                "Release.xcconfig": "SERVER = a.test", "Debug.xcconfig": "SERVER = dev.test",
            ]),
        CodeSample(
            "a module named vendor",
            [
                "vendor/build.gradle": "plugins {}",
                "vendor/src/main/java/A.kt":
                    #"val p = CertificatePinner.Builder().add("a.test", "sha256/ONE", "sha256/TWO").build()"#,
            ]),
        CodeSample(
            "also, with a named parameter",
            [
                "A.kt":
                    #"val p = CertificatePinner.Builder().also { b -> b.add("a.test", "sha256/ONE", "sha256/TWO") }.build()"#
            ]),
        CodeSample(
            "with",
            [
                "A.kt": #"""
                val p = with(CertificatePinner.Builder()) {
                    add("a.test", "sha256/ONE").add("a.test", "sha256/TWO")
                    build()
                }
                """#
            ]),
        CodeSample(
            "fold",
            [
                "A.kt": #"""
                val P = listOf("sha256/ONE", "sha256/TWO")
                val p = P.fold(CertificatePinner.Builder()) { b, pin -> b.add("a.test", pin) }.build()
                """#
            ]),
        CodeSample(
            "an imported builder",
            [
                "A.kt": #"""
                import okhttp3.CertificatePinner.Builder as Pins
                val p = Pins().add("a.test", "sha256/ONE", "sha256/TWO").build()
                """#
            ]),
        CodeSample(
            "a typed variable that is assigned again",
            [
                "A.kt": #"""
                fun f(): CertificatePinner {
                    var b: CertificatePinner.Builder = CertificatePinner.Builder()
                    b = b.add("a.test", "sha256/ONE")
                    b.add("a.test", "sha256/TWO")
                    return b.build()
                }
                """#
            ]),
        CodeSample(
            "an extension",
            [
                "A.kt": #"val p = CertificatePinner.Builder().pin("a.test").build()"#,
                "Pins.kt": #"fun CertificatePinner.Builder.pin(host: String) = add(host, "sha256/ONE", "sha256/TWO")"#,
            ]),
        CodeSample(
            "a helper that takes the builder",
            [
                "A.java": #"""
                class A {
                    static void pin(CertificatePinner.Builder b, String host, String... pins) { for (String p : pins) b.add(host, "sha256/" + p); }
                    CertificatePinner make() {
                        CertificatePinner.Builder b = new CertificatePinner.Builder();
                        pin(b, "a.test", "ONE", "TWO");
                        return b.build();
                    }
                }
                """#
            ]),
        CodeSample(
            "a helper that returns the builder",
            [
                "A.kt": #"""
                fun base() = CertificatePinner.Builder().add("a.test", "sha256/ONE")
                fun all() = base().add("a.test", "sha256/TWO").build()
                """#
            ]),
        CodeSample(
            "a host from the caller",
            [
                "A.kt":
                    #"fun pinner(host: String, pins: List<String>) = CertificatePinner.Builder().add(host, *pins.toTypedArray()).build()"#,
                "B.kt": #"val p = pinner(pins = listOf("sha256/ONE", "sha256/TWO"), host = "a.test")"#,
            ]),
        CodeSample(
            "a host in a field",
            [
                "A.java": #"""
                class A {
                    private final String host;
                    A() { this.host = "a.test"; }
                    void log(String host) {}
                    Object p() { return new CertificatePinner.Builder().add(host, "sha256/ONE", "sha256/TWO").build(); }
                }
                """#
            ]),
        CodeSample(
            "locals of one name",
            [
                "A.kt": #"""
                fun g() {
                    val host = "b.test"
                }
                fun f(): Any {
                    val host = "a.test"
                    return CertificatePinner.Builder().add(host, "sha256/ONE", "sha256/TWO").build()
                }
                """#
            ]),
        CodeSample(
            "a Kotlin map",
            [
                "A.kt": #"""
                val M = mapOf("a.test" to listOf("ONE", "TWO"))
                val p = CertificatePinner.Builder().apply { M.forEach { (h, ps) -> add(h, *ps.map { "sha256/$it" }.toTypedArray()) } }.build()
                """#
            ]),
        CodeSample(
            "a Java map",
            [
                "A.java": #"""
                class A {
                    static final Map<String, String[]> M = new HashMap<String, String[]>();
                    static { M.put("a.test", new String[] {"sha256/ONE", "sha256/TWO"}); }
                    Object p() {
                        CertificatePinner.Builder b = new CertificatePinner.Builder();
                        for (Map.Entry<String, String[]> e : M.entrySet()) { b.add(e.getKey(), e.getValue()); }
                        return b.build();
                    }
                }
                """#
            ]),
        CodeSample(
            "a constant that only a debug build uses",
            [
                "A.kt": #"""
                const val D = "sha256/OTHER"
                val p = CertificatePinner.Builder().add("a.test", if (BuildConfig.DEBUG) D else "sha256/ONE", "sha256/TWO").build()
                """#
            ]),
        CodeSample(
            "Kotlin Multiplatform",
            [
                "shared/src/appleMain/kotlin/A.kt":
                    #"val p = CertificatePinner.Builder().add("a.test", "sha256/ONE", "sha256/TWO").build()"#
            ]),
        CodeSample(
            "Xamarin",
            ["A.cs": #"var p = new CertificatePinner.Builder().Add("a.test", "sha256/ONE", "sha256/TWO").Build();"#]),
        CodeSample(
            "#elseif",
            [
                "A.swift": #"""
                #if DEBUG
                let p = ["OTHER"]
                #elseif STAGING
                let p = ["OTHER", "ONE"]
                #else
                let p = ["ONE", "TWO"]
                #endif
                let c = [kTSKPinnedDomains: ["a.test": [kTSKPublicKeyHashes: p]]]
                """#
            ]),
        CodeSample(
            "a switch inside an include guard",
            [
                "A.m": #"""
                #ifndef PINS_H
                #define PINS_H
                #define STAGING 1
                #if STAGING
                NSDictionary *c = @{kTSKPinnedDomains: @{@"a.test": @{kTSKPublicKeyHashes: @[@"ONE", @"TWO"]}}};
                #else
                NSDictionary *c = @{kTSKPinnedDomains: @{@"a.test": @{kTSKPublicKeyHashes: @[@"ONE", @"OTHER"]}}};
                #endif
                #endif
                """#
            ]),
        CodeSample(
            "a folder of Moya targets",
            [
                "Network/Target/A.swift":
                    #"let c = [kTSKPinnedDomains: ["a.test": [kTSKPublicKeyHashes: ["ONE", "TWO"]]]]"#
            ]),
        CodeSample("JSON from hosts to pins", ["net.json": #"{"pins": {"a.test": ["sha256/ONE", "sha256/TWO"]}}"#]),
        CodeSample(
            "JSON from pins to hosts",
            ["net.json": #"{"pinning": {"sha256/ONE": ["a.test"], "sha256/TWO": ["a.test"]}, "z": {"name": "x"}}"#]),
        CodeSample("JSON records", ["net.json": #"[{"hostname": "a.test", "spki": ["ONE", "TWO"]}]"#]),
    ])
    func itsPinsAreRead(sample: CodeSample) throws {
        let sources = try sample.read()
        let policies = sources.flatMap(\.policies)
        #expect(policies.map(\.pattern.written) == ["a.test"])
        #expect(Set(policies.flatMap(\.pins).map(\.pin)) == Set(CodeSample.pins))
        #expect(sources.flatMap(\.problems).isEmpty)
    }
}

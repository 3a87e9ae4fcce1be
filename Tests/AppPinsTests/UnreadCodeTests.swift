import Model
import Support
import Testing
import Verdicts

/// Every sign of pinning that cannot be read is a gap, with its line and the entry that closes it.
struct UnreadCodeTests {
    @Test(arguments: [
        CodeSample(
            "a check in another file",
            [
                "A.kt":
                    "class A : X509TrustManager { override fun checkServerTrusted(c: Array<X509Certificate>, k: String) { Known.insist(c[0]) } }",
                "Known.kt": "object Known { fun insist(c: X509Certificate) { if (c.publicKey != ours) throw e } }",
            ]),
        CodeSample(
            "an injected config that may be another",
            CodeSample.injectedConfig.merging(["Own.kt": "class Own(override val isLive: Boolean) : Config"]) { $1 }),
        CodeSample("two dimensions that differ", CodeSample.dimensions(tier: "OTHER")),
        CodeSample(
            "an interface that a lambda may implement",
            CodeSample.injectedConfig.merging(["Config.kt": "fun interface Config { fun apiHost(): String }"]) { $1 }),
        CodeSample(
            "a helper with two answers",
            [
                "A.kt": #"""
                fun host(): String { if (remote()) { return "b.test" }
                return "a.test" }
                val p = CertificatePinner.Builder().add(host(), "sha256/ONE").build()
                """#
            ]),
        CodeSample(
            "an annotated private function",
            [
                "A.kt":
                    "@Provides\nprivate fun pinnerFor(h: String) = CertificatePinner.Builder().add(h, \"sha256/ONE\").build()"
            ]
        ),
        CodeSample(
            "gRPC's own roots",
            ["A.kt": "val c = TlsChannelCredentials.newBuilder().trustManager(r.openRawResource(R.raw.root)).build()"]),
        CodeSample(
            "a builder that is handed away",
            [
                "A.kt": #"""
                fun f() {
                    val b = CertificatePinner.Builder()
                    Library.configure(b)
                }
                """#
            ]),
        CodeSample("a builder in a public field", ["A.kt": #"object Net { val b = CertificatePinner.Builder() }"#]),
        CodeSample(
            "a pin that no policy has",
            [
                "A.kt": #"""
                val p = CertificatePinner.Builder().add("a.test", "sha256/ONE").build()
                val q = Other.pin("b.test", "sha256/TWO")
                """#
            ]),
        CodeSample(
            "two callers with two pins",
            [
                "A.kt": #"""
                fun p(pin: String) = CertificatePinner.Builder().add("a.test", pin).build()
                val live = p("sha256/ONE")
                val staging = p("sha256/TWO")
                """#
            ]),
        CodeSample(
            "two branches of an open #if",
            [
                "A.swift": #"""
                #if BRAND
                let c = [kTSKPinnedDomains: ["a.test": [kTSKPublicKeyHashes: ["ONE", "TWO"]]]]
                #else
                let c = [kTSKPinnedDomains: ["a.test": [kTSKPublicKeyHashes: ["ONE", "OTHER"]]]]
                #endif
                """#
            ]),
        CodeSample(
            "a switch that an open #if sets",
            [
                "A.m": #"""
                #ifdef BRAND
                #define STAGING 1
                #endif
                #if STAGING
                NSDictionary *c = @{kTSKPinnedDomains: @{@"a.test": @{kTSKPublicKeyHashes: @[@"ONE", @"TWO"]}}};
                #else
                NSDictionary *c = @{kTSKPinnedDomains: @{@"a.test": @{kTSKPublicKeyHashes: @[@"ONE", @"OTHER"]}}};
                #endif
                """#
            ]),
        CodeSample(
            "a pinner from a library",
            ["A.kt": #"val c = OkHttpClient.Builder().certificatePinner(Sdk.pinner).build()"#]),
        CodeSample(
            "a URLSession delegate",
            ["A.swift": #"func ok(_ t: SecTrust) -> Bool { hashes.contains(hash(SecTrustCopyKey(t))) }"#]),
        CodeSample("anchors on a SecTrust", ["A.m": #"void f() { SecTrustSetAnchorCertificates(trust, roots); }"#]),
        CodeSample(
            "an Alamofire evaluator",
            [
                "A.swift":
                    #"struct E: ServerTrustEvaluating { func evaluate(_ t: SecTrust) throws { if t.af.publicKeys.first != key { throw Bad() } } }"#
            ]),
        CodeSample(
            "Alamofire 4 with a computed host",
            [
                "A.swift":
                    #"let p = [env.host: .pinPublicKeys(publicKeys: ServerTrustPolicy.publicKeys(), validateHost: true)]"#
            ]),
        CodeSample(
            "a key store as the only trust",
            ["A.kt": #"val f = TrustManagerFactory.getInstance("X509").apply { init(store) }"#]),
        CodeSample(
            "a trust manager that compares",
            [
                "A.java": #"""
                class A implements X509TrustManager {
                    public void checkServerTrusted(X509Certificate[] c, String t) throws CertificateException { system.checkServerTrusted(c, t); verify(c[0]); }
                    void verify(X509Certificate c) { if (!Arrays.equals(c.getPublicKey().getEncoded(), ours)) throw new Bad(); }
                }
                """#
            ]),
        CodeSample("Cronet", ["A.java": #"void f() { builder.addPublicKeyPins(host, pins, true, end); }"#]),
        CodeSample(
            "Dart's SecurityContext", ["a.dart": #"final c = SecurityContext()..setTrustedCertificatesBytes(pem);"#]),
        CodeSample(
            "Dio",
            [
                "a.dart":
                    #"final a = IOHttpClientAdapter(validateCertificate: (c, h, p) => sha256.convert(c!.der).toString() == print);"#
            ]),
        CodeSample(
            "a .NET callback",
            [
                "A.cs": #"""
                class A {
                    void F() { h.ServerCertificateCustomValidationCallback = Check; }
                    bool Check(object s, X509Certificate2 c, X509Chain n, SslPolicyErrors e) { return e == SslPolicyErrors.None && c.Thumbprint == Ours; }
                }
                """#
            ]),
        CodeSample("Cordova's older call", ["a.js": #"cordova.plugin.http.setSSLCertMode('pinned')"#]),
        CodeSample(
            "a Capacitor config", ["capacitor.config.json": #"{"plugins": {"SSLPinning": {"certs": ["a.cer"]}}}"#]),
        CodeSample(
            "a string resource", ["res/values/net.xml": #"<resources><string name="api_pin">ONE</string></resources>"#]),
        CodeSample(
            "two environments in JSON",
            ["net.json": #"{"live": {"a.test": ["sha256/ONE"]}, "staging": {"a.test": ["sha256/TWO"]}}"#]),
        CodeSample(
            "a root that the build embeds",
            ["main.c": #"esp_http_client_config_t c = { .url = URL, .cert_pem = (char *)root_start };"#]),
        CodeSample(
            "the app's own code beside a library",
            [
                "Net/AFSecurityPolicy.h": #"enum { AFSSLPinningModeNone, AFSSLPinningModePublicKey };"#,
                "Net/Api.m": #"id p = [AFSecurityPolicy policyWithPinningMode:AFSSLPinningModePublicKey];"#,
            ]),
        CodeSample(
            "a pin that a policy has for another host",
            [
                "A.kt": #"""
                val p = CertificatePinner.Builder().add("a.test", "sha256/ONE").build()
                val q = Other.pin("b.test", "sha256/ONE")
                """#
            ]),
        CodeSample(
            "a setting with another file's pin",
            [
                "A.kt": #"""
                val p = CertificatePinner.Builder().add("a.test", "sha256/ONE").build()
                """#,
                "net.json": #"""
                {"sslPin": "sha256/ONE"}
                """#,
            ]),
        CodeSample(
            "a host that is set again",
            [
                "A.kt": #"""
                object Net { var host = "staging.test" }
                val p = CertificatePinner.Builder().add(Net.host, "sha256/ONE").build()
                """#,
                "B.kt": #"""
                fun start() { Net.host = "a.test" }
                """#,
            ]),
        CodeSample(
            "a host that a subclass overrides",
            [
                "A.kt": #"""
                open class Base {
                    open val host = "staging.test"
                    fun p() = CertificatePinner.Builder().add(host, "sha256/ONE").build()
                }
                """#,
                "B.kt": #"""
                class Live : Base() { override val host = "a.test" }
                """#,
            ]),
        CodeSample(
            "a key store that is made in place",
            [
                "A.kt": #"""
                val f = TrustManagerFactory.getInstance("X509").apply { init(KeyStore.getInstance("BKS").apply { load(s, null) }) }
                """#
            ]),
        CodeSample(
            "a certificate compared by an operator",
            [
                "A.kt": #"""
                class T : X509TrustManager { fun checkServerTrusted(chain: C, a: String) { if (chain[0] != ours) throw E() } }
                """#
            ]),
        CodeSample(
            "a certificate looked for in a set",
            [
                "A.kt": #"""
                class T : X509TrustManager { fun checkServerTrusted(chain: C, a: String) { if (chain.none { it in ours }) throw E() } }
                """#
            ]),
        CodeSample(
            "a .NET callback's Equals",
            [
                "A.cs": #"""
                class A { void F() { h.ServerCertificateCustomValidationCallback = (m, c, p, e) => c.Equals(ours); } }
                """#
            ]),
        CodeSample(
            "the system's roots for some hosts only",
            [
                "A.swift": #"""
                func f() {
                    SecTrustSetAnchorCertificates(t, ours)
                    if host != "a.test" { SecTrustSetAnchorCertificatesOnly(t, false) }
                }
                """#
            ]),
        CodeSample(
            "Alamofire's shorthand",
            [
                "A.swift": #"""
                let s = Session(serverTrustManager: .init(evaluators: ["a.test": .publicKeys]))
                """#
            ]),
        CodeSample(
            "a Dart response's certificate",
            [
                "a.dart": #"""
                void f() async { final r = await HttpClient().get(u); if (hash(r.certificate!.der) != ours) throw E(); }
                """#
            ]),
        CodeSample(
            "a page's script",
            [
                "index.html": #"""
                <p>It's here</p>
                <script>cordova.plugin.http.setServerTrustMode('pinned')</script>
                """#
            ]),
        CodeSample(
            "SwiftNIO's roots",
            [
                "A.swift": #"""
                func f() { tls.trustRoots = .certificates(ours) }
                """#
            ]),
        CodeSample(
            "Node's roots",
            [
                "a.js": #"""
                const agent = new https.Agent({ ca: ours })
                """#
            ]),
        CodeSample(
            "Zephyr's root",
            [
                "a.c": #"""
                void f() { tls_credential_add(1, TLS_CREDENTIAL_CA_CERTIFICATE, ca, n); }
                """#
            ]),
    ])
    func itIsAGap(sample: CodeSample) throws {
        let gap = try #require(try sample.read().flatMap(\.problems).first { $0.code == .pinsUnreadable })
        #expect(gap.place.line != nil)
        #expect(gap.fix.contains("stands_for"))
    }

    @Test func codeThatIsNoTextIsNotPassedOver() {
        let sample = CodeSample("zeros at the end", ["Pins.kt": "val hashes = listOf(\"sha256/ONE\")\n\0\0\0\0"])
        #expect(throws: InputError.self) { try sample.read() }
    }
}

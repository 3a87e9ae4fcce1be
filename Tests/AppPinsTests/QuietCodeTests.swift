import Testing
import Verdicts

/// Code that looks like pinning, and pins nothing in a release.
struct QuietCodeTests {
    @Test(arguments: [
        CodeSample(
            "a private function that nothing calls",
            ["A.kt": #"private fun pinnerFor(h: String) = CertificatePinner.Builder().add(h, "sha256/ONE").build()"#]),
        CodeSample(
            "a value of Gradle's that nothing reads",
            ["a.gradle": "ext.live = [CERT_PIN: 'sha256/ONE']", "A.kt": "val a = 1"]),
        CodeSample(
            "anchors for a signed token",
            [
                "A.swift":
                    "func verify() { SecTrustCreateWithCertificates(chain, SecPolicyCreateBasicX509(), &t)\nSecTrustSetAnchorCertificates(t, roots) }"
            ]),
        CodeSample("sed", ["a.sh": "echo $1 | sed s/.sha256//"]),
        CodeSample(
            "a comparison after the system has refused",
            [
                "A.kt":
                    "class A : X509TrustManager { override fun checkServerTrusted(c: Array<X509Certificate>, k: String) {\ntry { s.checkServerTrusted(c, k)\nreturn\n} catch (e: Exception) { log(e) }\nif (!c[0].encoded.contentEquals(seen)) throw e } }"
            ]),
        CodeSample(
            "a false constant",
            [
                "A.kt":
                    #"fun f() { if (Flags.PIN) { use(CertificatePinner.Builder().add("a.test", "sha256/ONE").build()) } }"#,
                "Flags.kt": #"object Flags { const val PIN = false }"#,
            ]),
        CodeSample(
            "an early return",
            [
                "A.swift": #"""
                let pins = false
                func f(_ t: SecTrust) {
                    guard pins else { return }
                    SecTrustSetAnchorCertificates(t, roots)
                }
                """#
            ]),
        CodeSample(
            "a key store that is null",
            [
                "A.kt": #"""
                fun f() = TrustManagerFactory.getInstance("X509").apply {
                    val none: KeyStore? = null
                    init(none)
                }
                """#
            ]),
        CodeSample(
            "a passcode's hash",
            [
                "A.kt": #"""
                const val PIN_HASH = "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
                fun ok(typed: String) = sha256(typed) == PIN_HASH
                """#
            ]),
        CodeSample(
            "a root beside Node's own",
            [
                "a.js": #"""
                const agent = new https.Agent({ ca: [...tls.rootCertificates, ours] })
                """#
            ]),
        CodeSample(
            "a pinner that is never applied",
            [
                "A.java": #"""
                class A {
                    static final boolean PIN = false;
                    void f() {
                        Object p = new CertificatePinner.Builder().add("a.test", "sha256/ONE").build();
                        if (PIN) client.certificatePinner(p);
                    }
                }
                """#
            ]),
        CodeSample(
            "#if 0",
            [
                "a.cpp": #"""
                #if 0
                void f() { client.setCACert(root); }
                #endif
                """#
            ]),
        CodeSample(
            "anchors beside the system's",
            [
                "A.swift":
                    #"func f(_ t: SecTrust) { SecTrustSetAnchorCertificates(t, more); SecTrustSetAnchorCertificatesOnly(t, false) }"#
            ]),
        CodeSample(
            "the default trust manager",
            ["A.kt": #"val f = TrustManagerFactory.getInstance(name).apply { init(null as KeyStore?) }"#]),
        CodeSample(
            "a trust manager that adds roots",
            [
                "A.java": #"""
                class A {
                    X509TrustManager of(KeyStore s) { TrustManagerFactory f = TrustManagerFactory.getInstance(n); f.init(s); return first(f); }
                    Object both() { return new CompositeTrustManager(of(ours), of(null)); }
                }
                """#
            ]),
        CodeSample(
            "a trust manager that takes anything",
            [
                "A.java":
                    #"class A implements X509TrustManager { public void checkServerTrusted(X509Certificate[] c, String t) {} }"#
            ]),
        CodeSample(
            "a hash for a bad certificate only",
            [
                "pinning.dart": #"""
                const pins = ['ONE'];
                void f() { client.badCertificateCallback = (c, h, p) => pins.contains(sha256(c.der)); }
                """#
            ]),
        CodeSample(
            "a .NET fallback",
            [
                "A.cs":
                    #"void F() { h.ServerCertificateCustomValidationCallback = (m, c, n, e) => e == SslPolicyErrors.None || c.Thumbprint == Dev; }"#
            ]),
        CodeSample("Cordova without pins", ["a.js": #"http.setServerTrustMode('default')"#]),
        CodeSample(
            "a renamed copy of AFNetworking",
            [
                "x/QMSecurityPolicy.m": #"""
                @implementation QMSecurityPolicy
                - (BOOL)f { if (m == QMSSLPinningModeNone) return YES; SecTrustSetAnchorCertificates(t, c); }
                @end
                """#
            ]),
        CodeSample(
            "a copy of TrustKit and its demo",
            [
                "x/y/Kit/TSKConfig.m": #"const TSKGlobalConfigurationKey kTSKPinnedDomains = @"TSKPinnedDomains";"#,
                "x/y/Kit/parse_configuration.m": #"void f() { c[kTSKPinnedDomains] = d; }"#,
                "x/y/TrustKitDemo/A.swift":
                    #"let c = [kTSKPinnedDomains: ["demo.test": [kTSKPublicKeyHashes: ["ONE", "TWO"]]]]"#,
            ]),
        CodeSample(
            "a Cordova plug-in's own files",
            [
                "plugins/http/plugin.xml": #"<plugin/>"#,
                "plugins/http/A.java": #"void f() { TrustManagerFactory.getInstance(a).init(store); }"#,
            ]),
        CodeSample(
            "hashes that are no pins",
            [
                "A.kt": #"""
                val checksum = "ONE"
                val x = use(checksum)
                """#, "Package.json": #"{"pins": [{"revision": "0123456789012345678901234567890123456789"}]}"#,
            ]),
    ])
    func itIsNeitherAPolicyNorAGap(sample: CodeSample) throws {
        let sources = try sample.read()
        #expect(sources.flatMap(\.policies).isEmpty)
        #expect(sources.flatMap(\.problems).isEmpty)
    }
}

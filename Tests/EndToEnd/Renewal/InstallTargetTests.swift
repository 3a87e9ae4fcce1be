import Foundation
import Lab
import Model
import Support
import Testing

@testable import Samples

/// Which folder a renewal goes into, and in which form.
struct InstallTargetTests {
    let site = try! Site()

    init() throws { try site.scratch.shell("mkdir tls; cp site.pem tls/fullchain.pem; cp site.key tls/privkey.pem") }

    /// The app pins the root, so that only the lineages decide.
    func configure(_ endpoint: String) throws {
        try site.configure(
            apps: "  - { name: shop, pins: [\(inline([site.root.pin, strayPin()], "level: ca"))] }",
            "endpoints: [{ host: api.test, \(endpoint) }]")
    }

    func renew(_ lineage: String = "api.test", _ flags: String = "", password: String = "") throws -> [String] {
        let environment = [
            "RENEWED_LINEAGE": site.scratch["le/live/" + lineage], "PINWATCH_ROOT": site.scratch.path,
            "PINWATCH_PASSWORD": password,
        ]
        return try site.scratch.json("hook " + flags, environment: environment).json["decisions"].list.texts("action")
    }

    @Test(arguments: [(PublicKey.Kind.rsa(bits: 2048), ["api.test"]), (.ec(curve: "P-256"), ["api.test", "www.test"])])
    func anotherLineageTakesTheFolderOnlyByForceOrOnceTheFirstIsGone(kind: PublicKey.Kind, names: [String]) throws {
        try site.certbot(versions: [site.chain])
        try site.certbot(versions: [try site.renewed(key: try LabKey(kind), names: names)], name: "second")
        try configure("install_to: tls")
        #expect(try renew("second") == ["unrelated"] && site.scratch.read("tls/fullchain.pem") == site.chain.pem)
        #expect(try renew("second", "--force --at \(Date().iso)") == ["passed"])
        try site.scratch.shell("rm -r le/*/api.test*")
        #expect(try renew("second") == ["installed"])
    }

    @Test func eachTypeHasItsOwnFolderAndInitFindsBoth() throws {
        let rsa = try site.renewed(key: try LabKey(.rsa(bits: 2048)))
        let hook = "reuse_key = True\nrenew_hook = pinwatch hook\n"
        try site.certbot(versions: [site.chain], hook + "key_type = ecdsa")
        try site.certbot(versions: [rsa], name: "rsa", hook)
        try configure(
            "renewal: [le/renewal/api.test.conf, le/renewal/rsa.conf], install_to: [tls, { path: rsa, key_type: rsa }]")
        #expect(try renew("rsa") == ["installed"] && renew() == ["installed"])
        #expect(try site.scratch.shell("cat tls/fullchain.pem rsa/fullchain.pem") == site.chain.pem + rsa.pem)
        #expect(try site.scratch.json("renewal").problems == [])
        try site.scratch.write("app.xml", AppFiles.android(AppFiles.androidDomain("api.test", site.pins)))
        #expect(
            try site.scratch.pinwatch("init app.xml --renewal le --output -").out.contains(
                #"api.test.conf", "le/renewal/rsa.conf"]"#))
    }

    @Test(
        arguments: [
            "setfacl -m u:nobody:r tls/privkey.pem", "chmod 644 tls/privkey.pem", "setfacl -d -m u:nobody:r tls",
        ], ["true", "false"])
    func theKeyKeepsWhoMayReadIt(setUp: String, reload: String) throws {
        try site.certbot(versions: [site.chain, try site.renewed()])
        try configure("install_to: tls, then: \"\(reload)\"")
        let access = "getfacl -cE $(realpath tls/privkey.pem) 2>/dev/null; stat -Lc %u:%g tls/privkey.pem"
        let before = try site.scratch.shell("chmod 600 tls/privkey.pem; \(setUp); \(access)")
        #expect(try renew() == [reload == "true" ? "installed" : "rolled-back"])
        #expect(try site.scratch.shell(access) == before)
        #expect(try !site.scratch.shell("getfacl -a tls/pairs tls/current/").contains("nobody"))
    }

    @Test func aCombinedFileKeepsItsParametersAndHidesItsKey() throws {
        let renewed = try site.renewed()
        try site.certbot(versions: [site.chain, renewed])
        let parameters = try site.scratch.shell("openssl genpkey -genparam -algorithm DH -pkeyopt group:ffdhe2048")
        try site.scratch.write("api.pem", site.chain.pem + parameters)
        try configure("install_to: { path: api.pem, format: combined }")
        #expect(try renew() == ["installed"])
        #expect(try site.scratch.read("api.pem") == renewed.pem + renewed[0].key.pem + parameters)
        #expect(try site.scratch.shell("stat -Lc %a api.pem") == "600\n")
    }

    @Test func aKeystoreKeepsItsPasswordAndItsAlias() throws {
        let renewed = try site.renewed()
        try site.certbot(versions: [site.chain, renewed])
        try site.scratch.shell(
            "openssl pkcs12 -export -in site.pem -inkey site.key -name tomcat -passout pass:changeit -out api.p12")
        try configure("install_to: { path: api.p12, format: pkcs12 }")
        #expect(try renew() != ["installed"] && renew(password: "changeit") == ["installed"])
        let contents = try site.scratch.shell("openssl pkcs12 -in api.p12 -passin pass:changeit -noenc")
        #expect(
            [renewed[0].pem, site.issuer.pem, renewed[0].key.pem, "friendlyName: tomcat"].allSatisfy {
                contents.contains($0)
            })
    }

    @Test(arguments: [
        ("", true), ("renew_hook = pinwatch hook", false), ("renew_hook = pinwatch hook --install-to /srv/other", true),
    ])
    func aFolderThatNoHookFillsIsAWarning(setting: String, warns: Bool) throws {
        try site.certbot(versions: [site.chain], setting)
        try configure("renewal: le, install_to: tls")
        #expect(try site.scratch.json("renewal").problems == (warns ? ["warning hook-ineffective"] : []))
    }
}

import Lab
import Model
import Support
import Testing

@testable import Samples

/// Files as people save them.
struct SavedFormsTests {
    let site = try! Site()
    var scratch: Scratch { site.scratch }

    @Test(arguments: ["-conv_form compressed", "-param_enc explicit"])
    func anECKeyIsTheSameInAnyForm(form: String) throws {
        try site.configure()
        try scratch.shell("openssl ec -in site.key \(form) -out odd.key")
        #expect(try scratch.pinwatch("pin odd.key").out.hasPrefix(site.leaf.pin.base64))
        #expect(try scratch.pinwatch("gate --chain site.pem --key odd.key").code == 0)
        #expect(try scratch.pinwatch("hook --chain site.pem --key odd.key --install-to tls").code == 0)
        let port = try freePort()
        let nginx = try scratch.nginx(
            port: port,
            "server { listen 127.0.0.1:\(port) ssl; ssl_protocols TLSv1.2 TLSv1.3; ssl_certificate tls/fullchain.pem; ssl_certificate_key tls/privkey.pem; }"
        )
        #expect(try scratch.pinwatch("check --connect 127.0.0.1:\(port)").code == 0, "\(nginx.err)")
    }

    @Test func aCertificateWithACompressedKeyStillHasItsKey() throws {
        try scratch.shell(
            "openssl ec -in site.key -conv_form compressed -out odd.key; openssl req -x509 -key odd.key -subj /CN=api.test -out odd.pem"
        )
        let result = try scratch.json("gate --chain odd.pem --key odd.key --pin \(site.leaf.pin) api.test")
        #expect(result.problems.contains("critical invalid-chain"))
        #expect(result.findings("key-mismatch").isEmpty)
    }

    @Test func pemWithCarriageReturnsIsRead() throws {
        try site.configure()
        try scratch.write("backup.key", site.backup.pem.replacing("\n", with: "\r"))
        try scratch.write("roots.pem", site.root.pem.replacing("\n", with: "\r"))
        try scratch.write("old.pem", site.chain.pem.replacing("\n", with: "\r"))
        #expect(try scratch.pinwatch("gate --chain site.pem --replaces old.pem").code == 0)
        let server = try LabServer(site.chain)
        #expect(try scratch.pinwatch("drill api.test --key backup.key --connect \(server.address)").code == 0)
    }

    @Test(arguments: ["PINS.JSON", "Pins.YAML", "pins.Yml"])
    func anEndingHasAnyLetterCase(name: String) throws {
        let table = #""api.test": ["sha256/\#(strayPin(1))", "sha256/\#(strayPin(2))"]"#
        try scratch.write("repo/" + name, name.hasSuffix("JSON") ? "{\(table)}" : table)
        for app in ["repo", "repo/" + name] {
            #expect(try scratch.json("gate --chain site.pem --ca-file roots.pem --app " + app).outcomes == ["refused"])
        }
    }

    @Test(arguments: [
        "Andr0id 13,24", "A\u{FFFD}droid 13,24", "Android Tiramisu,many", "garbled", "\u{FFFD}\u{FFFD},\u{FFFD}",
        "Android 13;24", ",24",
    ])
    func aGarbledRowOfDevicesIsAGap(row: String) throws {
        try scratch.write("users.csv", "OS version,Users\nAndroid 14,40\n\(row)\nAndroid 15,36\n")
        try site.configure(apps: "  - { name: shop, devices: users.csv, pins: [\(inline(site.pins))] }")
        let result = try scratch.json("gate --chain site.pem")
        #expect(result.code == 3)
        #expect(result.err.contains("users.csv"))
    }

    @Test func notesAndOtherUsersAreNoGap() throws {
        try scratch.write(
            "users.csv", "OS version,Users\nAndroid 14,40\n(not set),24\nAndroid 15,36\nTotal,100\nExported by hand\n")
        try site.configure(apps: "  - { name: shop, devices: users.csv, pins: [\(inline(site.pins))] }")
        let result = try scratch.json("gate --chain site.pem")
        #expect(result.verdicts.flatMap { $0["devices"].list.map { $0["share"] } } == [40, 36])
    }
}

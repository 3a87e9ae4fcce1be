import Foundation
import Lab
import Model
import Support
import Testing

@testable import Samples

/// A healthy shop with every file that the manual's examples name. `api.example.com` is a server on loopback, reached
/// through a proxy, and `/etc` is a folder in the scratch folder. Only `kubectl` and `systemctl` are stand-ins.
struct ExampleWorld {
    let site = try! Site(names: ["api.example.com"])
    private let server: LabServer
    private let proxy: Listener
    private var scratch: Scratch { site.scratch }
    private let host = "api.example.com"

    init() throws {
        server = try LabServer(site.chain)
        proxy = try tunnel(to: server.address.port)
        try writeApps()
        try writeCertificates()
        try writeStandIns()
        try scratch.write("pins.yaml", "\(host): [\"\(site.leaf.pin)\", \"\(site.backup.pin)\"]")
        try scratch.write(
            "etc/pinwatch/pinwatch.yaml",
            "apps: [{ name: shop, share: 100, pins: \(scratch["Info.plist"]) }]\nstate: state.db\n"
                + "ca_files: [\(scratch["roots.pem"])]\n"
                + "endpoints: [{ host: \(host), owner: ops, renewal: ../letsencrypt/renewal/\(host).conf }]\n"
                + "alerts: [{ type: command, command: \"cat >/dev/null\" }]")
    }

    /// Runs an example, with this world's values for those that it could only make up.
    func expectToWork(_ example: String) throws {
        var block = example.replacing("192.0.2.10:443", with: "\(server.address)")
        if let id = block.firstMatch(of: /pinwatch ack (\w+)/)?.1 { block.replace(id, with: try changeTheKey()) }
        block.replace(/--at [\d-]+/, with: "--at \((Date() + 9 * .day).day)")
        block.replace("--current-version 7", with: "--current-version 0")
        // No phone has this world's root.
        block.replace(/pinwatch ((?:check|gate)(?=.* --app)|devices(?= --chain))/) { "\($0.0) --ca-file roots.pem" }
        if block.hasPrefix("pinwatch history") || block.hasPrefix("pinwatch audit") { _ = try run("pinwatch check") }
        if block.contains("centre.yaml") {
            try scratch.write("centre.yaml", "fleet: { folder: metrics }")
            _ = try run("mkdir metrics; pinwatch check --format prometheus >metrics/web.prom")
        }
        if block.contains("request.pem") {
            try scratch.write("request.pem", try site.request(for: site.backup, host: host))
        }
        if block.contains("--config pinwatch.yaml") {
            try scratch.write("pinwatch.yaml", "ca_files: [roots.pem]\napps: [{ name: shop, pins: Info.plist }]")
        }
        let result = try run(block)
        #expect(result.code == 0, "\(result.err)\n\(result.out)")
    }

    /// The shell stops at the first failure. It has certbot's variable for a hook, and what `kubectl` lists on stdin.
    private func run(_ block: String) throws -> Finished {
        let environment = [
            "PATH": scratch["bin"] + ":/usr/bin:/bin", "HTTPS_PROXY": "http://\(proxy.address)",
            "SSL_CERT_FILE": scratch["roots.pem"], "PINWATCH_ROOT": scratch.path,
            "PINWATCH_CONFIG": scratch["etc/pinwatch/pinwatch.yaml"],
            "RENEWED_LINEAGE": scratch["etc/letsencrypt/live/\(host)"],
        ]
        return try scratch.run(
            ["bash", "-euxo", "pipefail", "-c", block.replacing("/etc/", with: scratch["etc/"])],
            environment: environment, input: try scratch.read("all.json"))
    }

    /// Lets `check` see the backup key in service, and returns the id of that change.
    private func changeTheKey() throws -> String {
        try #require(try run("pinwatch check").code == 0)
        try server.serve(try site.renewed(key: site.backup, names: [host]))
        defer { try? server.serve(site.chain) }
        return try run("pinwatch check --format json").findings("key-changed")[0]["id"].text
    }

    private func writeApps() throws {
        let plist = AppFiles.ats(AppFiles.atsDomain(host, leaf: site.pins))
        let config = AppFiles.android(AppFiles.androidDomain(host, site.pins))
        for path in ["Info.plist", "Payload/Shop.app/Info.plist"] { try scratch.write(path, plist) }
        for path in ["network_security_config.xml", "res/xml/pins.xml", "app/src/main/res/xml/pins.xml"] {
            try scratch.write(path, config)
        }
        try scratch.shell(
            """
            zip -qr Shop.ipa Payload; mkdir pins
            \(repository)/Tests/EndToEnd/Peers/make-android-packages
            for name in shop shop-4.1 shop-4.2 app-release old new; do cp app.apk $name.apk; done
            """)
    }

    private func writeCertificates() throws {
        try site.certbot(versions: [site.chain], name: host, "key_type = ecdsa\nreuse_key = True")
        for folder in ["", "new/", "current/", "tls/"] {
            try scratch.write(folder + "fullchain.pem", site.chain.pem)
            try scratch.write(folder + "privkey.pem", site.leaf.key.pem)
        }
        try scratch.write("cert.pem", site.leaf.pem)
        try scratch.write("backup.key", site.backup.pem)
        try scratch.shell(
            "mkdir etc keys; mv le etc/letsencrypt; openssl pkey -in backup.key -pubout -out keys/next.pub.pem")
        let live = "/etc/letsencrypt/live/\(host)"
        try scratch.write(
            "etc/nginx/nginx.conf", "ssl_certificate \(live)/fullchain.pem; ssl_certificate_key \(live)/privkey.pem;")
    }

    private func writeStandIns() throws {
        func base64(_ text: String) -> String { Data(text.utf8).base64EncodedString() }
        let secret = JSON([
            "apiVersion": "v1", "kind": "Secret", "type": "kubernetes.io/tls", "metadata": JSON(["name": "api-tls"]),
            "data": JSON(["tls.crt": base64(site.chain.pem), "tls.key": base64(site.leaf.key.pem)]),
        ])
        let certificate = JSON([
            "apiVersion": "cert-manager.io/v1", "kind": "Certificate", "metadata": JSON(["name": "api"]),
            "spec": JSON([
                "secretName": "api-tls", "dnsNames": [host],
                "privateKey": JSON(["rotationPolicy": "Never", "algorithm": "ECDSA"]),
            ]),
        ])
        for name in ["secret.json", "secret.yaml"] { try scratch.write(name, secret.pretty) }
        try scratch.write(
            "all.json", JSON(["apiVersion": "v1", "kind": "List", "items": [certificate, secret]]).pretty)
        let scripts = [
            "kubectl": "case $2 in secret) cat secret.json ;; -f) grep -q tls.crt ;; *) cat all.json ;; esac",
            "systemctl": "[ $1 = reload ] || [ -f \(repository)/systemd/$3 ]",
        ]
        // A file that this process writes may still be open in a child of another test, and could not be run.
        for (name, script) in scripts { try scratch.write("scripts/" + name, "#!/bin/sh\n\(script)\n") }
        try scratch.shell("install -Dt bin scripts/*; rm -r scripts; ln -s \(pinwatchPath) bin/pinwatch")
    }
}

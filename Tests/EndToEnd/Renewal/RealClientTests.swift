import Foundation
import Support
import Testing

@testable import Samples

/// Real ACME clients against Pebble, with the hook guarding the folder `tls`.
struct RealClientTests {
    let scratch = try! Scratch()
    let pebble: Pebble
    let port = try! freePort()

    init() throws {
        pebble = try Pebble(in: scratch)
        try scratch.write("roots.pem", pebble.root)
        try scratch.shell("mkdir www")
    }

    var environment: [String: String] {
        [
            "REQUESTS_CA_BUNDLE": scratch["acme.pem"], "LEGO_CA_CERTIFICATES": scratch["acme.pem"],
            "XDG_CONFIG_HOME": scratch.path, "PATH": onPath["PATH"]!, "PINWATCH_ROOT": scratch.path,
            "PINWATCH_CONFIG": scratch["pinwatch.yaml"],
        ]
    }

    func certbot(_ arguments: String, at server: Pebble? = nil) throws {
        let folders = "--config-dir $PWD/le --work-dir $PWD/work --logs-dir $PWD/log"
        try scratch.shell(
            "certbot \(arguments) -n --server \((server ?? pebble).directory) \(folders)", environment: environment)
    }

    let issue = "certonly --webroot -w www -d api.test --agree-tos --register-unsafely-without-email"
    let renew = "renew --force-renewal --no-random-sleep-on-renew"

    func pin(_ file: String) throws -> String { try scratch.pinwatch("pin \(file)").out.lines[0] }

    /// Pins the key in `file`.
    func configure(pinning file: String, _ endpoint: String) throws {
        try scratch.write(
            "pinwatch.yaml",
            """
            ca_files: [roots.pem]
            state: state.db
            apps: [{ name: shop, share: 100, pins: [\(inline([try pin(file), strayPin()]))] }]
            endpoints: [{ host: api.test, connect: ["127.0.0.1:\(port)"], \(endpoint) }]
            """)
    }

    func nginx() throws -> Running {
        try scratch.nginx(
            port: port,
            "server { listen 127.0.0.1:\(port) ssl; ssl_certificate tls/fullchain.pem; ssl_certificate_key tls/privkey.pem; }"
        )
    }

    func served() throws -> String {
        try scratch.shell(
            "openssl s_client -connect 127.0.0.1:\(port) </dev/null 2>/dev/null | openssl x509 | tee served.pem")
    }

    @Test func certbotWithNginx() throws {
        try certbot(issue)
        try configure(pinning: "le/live/api.test/cert.pem", "renewal: le/renewal/api.test.conf")
        let pinned = try pin("le/live/api.test/cert.pem")
        try scratch.shell("mkdir tls && cp le/live/api.test/{fullchain,privkey}.pem tls")
        try scratch.write(
            "le/renewal-hooks/deploy/pinwatch",
            """
            #!/bin/sh
            \(pinwatchPath) hook --install-to \(scratch["tls"]) --then 'kill -HUP $(cat \(scratch["nginx.pid"]))' --wait 60 >\(scratch["hook.out"])
            echo $? >\(scratch["hook.code"])
            """)
        try scratch.shell("chmod +x le/renewal-hooks/deploy/pinwatch")
        var server: Running? = try nginx()
        let first = try served()

        try certbot(renew + " --reuse-key")
        #expect(try scratch.read("hook.code") == "0\n" && scratch.read("hook.out").contains("The key was reused."))
        let second = try served()
        #expect(try second != first && second == scratch.read("le/live/api.test/cert.pem"))
        #expect(try scratch.json("renewal").code == 0)

        try scratch.shell("sed -i /^reuse_key/d le/renewal/api.test.conf")
        #expect(try scratch.json("renewal").problems == ["warning renewal-will-rekey"])
        #expect(try scratch.json("check --at \((Date() + 50 * .day).day)").problems == ["critical renewal-will-rekey"])
        try certbot(renew)
        #expect(try scratch.read("hook.code") == "2\n")
        server = nil
        try eventually("nginx stops") { !isListening(port) }
        server = try nginx()
        #expect(try served() == second)

        let end = try scratch.json("check").json["observations"][0]["chain"][0]["notAfter"]
        for command in ["check", "renewal"] {
            #expect(try scratch.json(command).findings("renewal-blocked").map { $0["deadline"] } == [end], "\(command)")
        }
        try scratch.shell(
            try scratch.json("check").findings("renewal-blocked")[0].command + " || [ $? = 1 ]",
            environment: environment)
        try certbot(renew)
        #expect(try ![first, second].contains(served()) && pin("served.pem") == pinned)
        #expect(try scratch.json("check").code == 0)
        let decisions = try scratch.json("history").json["entries"].list.filter { $0["kind"] == "hook" }
        #expect(decisions.texts("code") == ["installed", "held-back", "installed"])
        withExtendedLifetime(server) {}
    }

    @Test func aSiblingIntermediateAndANewCAAreToldApart() throws {
        let second = try Pebble(in: scratch)
        try scratch.write("roots.pem", pebble.root + second.root)
        try certbot(issue + " --reuse-key")
        try configure(pinning: "le/live/api.test/cert.pem", "install_to: tls")
        func changes(serving chain: String) throws -> [String] {
            try scratch.shell("mkdir -p tls; cat \(chain) >tls/fullchain.pem; cp le/live/api.test/privkey.pem tls")
            let server = try nginx()
            defer {
                server.send(SIGTERM)
                _ = try? server.wait()
            }
            return try scratch.json("check").json["findings"].list.texts("code")
        }
        #expect(try changes(serving: "le/live/api.test/fullchain.pem") == [])
        try scratch.write("root.pem", pebble.root)
        try scratch.write("root.key", pebble.rootKey)
        try scratch.shell(
            """
            openssl req -x509 -newkey rsa:2048 -nodes -keyout sibling.key -days 60 -subj /CN=Sibling -CA root.pem -CAkey root.key -out sibling.pem \
              -addext basicConstraints=critical,CA:TRUE
            openssl req -x509 -key le/live/api.test/privkey.pem -subj /CN=api.test -CA sibling.pem -CAkey sibling.key -out leaf.pem \
              -addext subjectAltName=DNS:api.test -addext basicConstraints=CA:FALSE
            """)
        let underSibling = try changes(serving: "leaf.pem sibling.pem")
        #expect(underSibling.sorted() == ["intermediate-changed", "renewed"])
        try certbot(issue + " --reuse-key --force-renewal", at: second)
        #expect(try changes(serving: "le/live/api.test/fullchain.pem").sorted() == ["ca-changed", "renewed"])
    }

    @Test func legoCutsItsHookAtSpaces() throws {
        let lego =
            "lego --server \(pebble.directory) --path \(scratch["lego"]) --email a@example.com --accept-tos --http --http.webroot www -d api.test"
        let renew =
            "renew --days 9999 --no-random-sleep --renew-hook \"\(pinwatchPath) hook --install-to \(scratch["tls"]) --then 'touch -c -m tls'\""
        try scratch.shell("\(lego) run", environment: environment)
        try configure(pinning: "lego/certificates/api.test.crt", "renewal: lego, install_to: tls")
        try scratch.shell("\(lego) \(renew) --reuse-key", environment: environment)
        let installed = try scratch.read("tls/fullchain.pem")
        #expect(try installed == scratch.read("lego/certificates/api.test.crt"))
        #expect(
            try scratch.run(["bash", "-c", "\(lego) \(renew)"], environment: environment).out.contains("held back"))
        #expect(try scratch.read("tls/fullchain.pem") == installed)
        #expect(try pin("lego/certificates/api.test.key") == pin("tls/fullchain.pem"))
        try scratch.shell("\(lego) \(renew) --reuse-key", environment: environment)
        #expect(
            try scratch.read("tls/fullchain.pem") != installed
                && scratch.json("gate --chain tls/fullchain.pem --key tls/privkey.pem").code == 0)
    }

    @Test func dehydratedNeverLinksARefusedPair() throws {
        let base =
            "CA=\(pebble.directory)\nCURL_OPTS=\"--cacert \(scratch["acme.pem"])\"\nBASEDIR=\(scratch["dh"])\nWELLKNOWN=\(scratch["www"])\n"
        try scratch.write("dh/config", base)
        try scratch.write("dh/domains.txt", "api.test\n")
        try scratch.shell(
            "dehydrated -f dh/config --register --accept-terms && dehydrated -f dh/config -c; ln -s \(pinwatchPath) pinwatch-hook"
        )
        try configure(pinning: "dh/certs/api.test/cert.pem", "renewal: dh/config, install_to: tls")
        func renew(_ setting: String) throws -> Int32 {
            try scratch.write("dh/config", base + "HOOK=\(scratch["pinwatch-hook"])\n\(setting)\n")
            // Its files are named by the second.
            return try scratch.run(["sh", "-c", "sleep 1; dehydrated -f dh/config -c -x"], environment: environment)
                .code
        }
        #expect(try renew("PRIVATE_KEY_RENEW=\"no\"") == 0)
        let installed = try scratch.read("tls/fullchain.pem")
        #expect(try installed == scratch.read("dh/certs/api.test/fullchain.pem") && scratch.json("renewal").code == 0)
        #expect(try renew("") == 0)
        #expect(
            try scratch.read("dh/certs/api.test/fullchain.pem") == installed
                && scratch.read("tls/fullchain.pem") == installed)
        #expect(try scratch.json("renewal").problems == ["critical renewal-blocked"])
        #expect(try renew("PRIVATE_KEY_RENEW=no") == 0 && scratch.json("renewal").code == 0)
    }
}

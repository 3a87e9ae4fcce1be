import Foundation
import Lab
import Support
import System
import Testing

@testable import Samples

/// A machine on which a real ACME client renews `api.test` with Pebble, and real servers get that certificate.
/// A script that pins its key and a backup is the app, and `init` has written the config.
final class UnguardedHost {
    enum Client: CaseIterable {
        case certbot, lego, dehydrated
        /// From PyPI.
        case currentCertbot

        /// `scripts/test --long` runs the rows with the current certbot, and a plain run the others.
        var isInThisRun: Bool {
            (self == .currentCertbot) == (ThisProcess.environment["PINWATCH_LONG"] != nil)
        }
    }

    static let config = "etc/pinwatch/pinwatch.yaml"
    static let conf = "etc/letsencrypt/renewal/api.test.conf"
    private static let currentCertbot = try! Scratch().shell(
        repository.joining("scripts/install-certbot"),
        environment: ThisProcess.environment.filter { ["HOME", "XDG_CACHE_HOME"].contains($0.key) }
    ).trimmed

    let scratch = try! Scratch()
    let client: Client
    let layout: Layout
    /// The second is another node's.
    let ports: [Int]
    /// Nil is a CA that is down.
    var pebble: Pebble?
    let directory: String
    private(set) var pins: [String] = []

    init(_ client: Client = .certbot, _ layout: Layout = .nginx, pebble settings: [String: String] = [:]) throws {
        self.client = client
        self.layout = layout
        ports = try (0..<(layout == .copyingHook ? 2 : 1)).map { _ in try freePort() }
        let pebble = try Pebble(in: scratch, environment: settings)
        self.pebble = pebble
        directory = pebble.directory
        try scratch.write("roots.pem", pebble.root)
        try scratch.write("backup.key", try LabKey().pem)
        try scratch.shell("mkdir -p www etc/pinwatch")
        try issue()
        try startServers()
        pins = try [files.key, "backup.key"].map(pin)
        try scratch.write("app.sh", "curl --pinnedpubkey '\(curlPins)' https://api.test/\n")
        try succeed("init app.sh --output \(UnguardedHost.config)")
        try set("connect: [\(ports.map { "\"127.0.0.1:\($0)\"" }.joined(separator: ", "))]")
    }

    deinit { _ = try? scratch.run(["sh", "-c", "kill $(cat *.pid)"]) }

    var environment: [String: String] {
        [
            "PINWATCH_ROOT": scratch.path, "PINWATCH_CONFIG": scratch[UnguardedHost.config], "HOME": scratch["root"],
            "SSL_CERT_FILE": scratch["roots.pem"], "REQUESTS_CA_BUNDLE": scratch["acme.pem"],
            "LEGO_CA_CERTIFICATES": scratch["acme.pem"], "SUDO_USER": "operator",
            "PATH": (client == .currentCertbot ? UnguardedHost.currentCertbot + ":" : "") + onPath["PATH"]!,
        ]
    }

    var port: Int { ports[0] }
    var curlPins: String { pins.map { "sha256//" + $0 }.joined(separator: ";") }

    var files: (chain: String, key: String) {
        let folder = scratch[client == .dehydrated ? "etc/dehydrated/certs/api.test" : "etc/letsencrypt/live/api.test"]
        let stem = scratch["etc/lego/certificates/api.test"]
        return client == .lego ? (stem + ".crt", stem + ".key") : (folder + "/fullchain.pem", folder + "/privkey.pem")
    }

    func pinwatch(_ line: String) throws -> Finished { try scratch.pinwatch(line, environment: environment) }
    func json(_ line: String) throws -> Finished { try scratch.json(line, environment: environment) }
    func pin(_ file: String) throws -> String { try scratch.pinwatch("pin \(file)").out.lines[0] }

    @discardableResult
    func shell(_ script: String, sourceLocation: SourceLocation = #_sourceLocation) throws -> String {
        try scratch.shell(script, environment: environment, sourceLocation: sourceLocation)
    }

    /// Runs a command that must work.
    @discardableResult
    func succeed(_ line: String, sourceLocation: SourceLocation = #_sourceLocation) throws -> Finished {
        let result = try pinwatch(line)
        try #require(result.code == 0, "\(line): \(result.out)\(result.err)", sourceLocation: sourceLocation)
        return result
    }

    /// Adds a line to the endpoint in the config.
    func set(_ setting: String) throws {
        let text = try scratch.read(UnguardedHost.config)
        try scratch.write(UnguardedHost.config, text.replacing(/\n    renewal:.*/) { "\($0.output)\n    \(setting)" })
    }

    /// The leaf that a server sends, as PEM.
    func served(at port: Int? = nil) throws -> String {
        try scratch.shell(
            "openssl s_client -connect 127.0.0.1:\(port ?? self.port) -servername api.test </dev/null 2>/dev/null | openssl x509 | tee served.pem || :"
        )
    }

    func servedPin() throws -> String { try served().isEmpty ? "" : pin("served.pem") }
    func clientsLeaf() throws -> String { try scratch.shell("openssl x509 -in \(files.chain)") }

    /// Waits until every node serves the client's certificate, which must have that key. For a moment after a reload, the
    /// old workers take connections too.
    func waitUntilServing(_ pin: String, sourceLocation: SourceLocation = #_sourceLocation) throws {
        try #require(try self.pin(files.chain) == pin, sourceLocation: sourceLocation)
        let leaf = try clientsLeaf()
        try eventually("\(pin) is served", sourceLocation: sourceLocation) {
            try (ports + ports + ports).allSatisfy { try served(at: $0) == leaf }
        }
    }

    /// Every file under a folder, with its mode and what it holds.
    func snapshot(of folder: String = "etc") throws -> String {
        try scratch.shell(
            "find \(folder) \\( -type f -o -type l \\) -printf '%p %m %l\\n' | sort; find \(folder) -type f | sort | xargs sha256sum"
        )
    }
}

/// Its ACME client.
extension UnguardedHost {
    var isCertbot: Bool { [.certbot, .currentCertbot].contains(client) }

    func certbot(_ arguments: String) -> String {
        "certbot \(arguments) -n --config-dir \(scratch["etc/letsencrypt"]) --work-dir \(scratch["work"]) --logs-dir \(scratch["log"])"
    }

    var lego: String {
        "lego --server \(directory) --path \(scratch["etc/lego"]) --email a@example.com --accept-tos --http --http.webroot \(scratch["www"]) -d api.test"
    }

    /// As its timer would. Unless it is forced, the client decides whether to order. `prefix` may set a clock.
    @discardableResult
    func renew(isForced: Bool = true, _ flags: String = "", prefix: String = "") throws -> Finished {
        let command =
            switch client {
            case .certbot, .currentCertbot:
                certbot("renew --no-random-sleep-on-renew \(isForced ? "--force-renewal" : "") \(flags)")
            case .lego:
                "sh -c \"$(cut -d ' ' -f 7- etc/cron.d/lego) --no-random-sleep \(isForced ? "--days 9999" : "") \(flags)\""
            case .dehydrated:
                // Its files are named by the second.
                "sh -c 'sleep 1; dehydrated -f \(scratch["etc/dehydrated/config"]) -c \(isForced ? "-x" : "") \(flags)'"
            }
        return try scratch.run(["bash", "-c", prefix + " " + command], environment: environment)
    }

    /// From now on, every run of the client renews.
    func makeDue() throws {
        switch client {
        case .certbot, .currentCertbot: try shell("sed -i '1i renew_before_expiry = 99 days' \(UnguardedHost.conf)")
        case .lego: try shell("sed -i 's/$/ --days 99/' etc/cron.d/lego")
        case .dehydrated: try shell("echo RENEW_DAYS=99 >>etc/dehydrated/config")
        }
    }

    /// As config management or a hurried person would.
    func turnKeyReuseOff() throws {
        switch client {
        case .certbot, .currentCertbot: try shell("sed -i /^reuse_key/d \(UnguardedHost.conf)")
        case .lego: try shell("sed -i 's/ --reuse-key//' etc/cron.d/lego")
        case .dehydrated: try shell("sed -i /^PRIVATE_KEY_RENEW/d etc/dehydrated/certs/api.test/config")
        }
    }

    /// Makes the client run these shell commands after each renewal.
    func addHook(_ commands: String) throws {
        let path = isCertbot ? "etc/letsencrypt/renewal-hooks/deploy/0-own" : "etc/own-hook"
        let condition = client == .dehydrated ? "[ \"$1\" = deploy_cert ] || exit 0\n" : ""
        try scratch.write(path, "#!/bin/sh\n\(condition)cd \(scratch.path)\n\(commands)\n")
        try shell("chmod +x \(path)")
        if client == .lego { try shell("sed -i 's#$# --renew-hook \(scratch[path])#' etc/cron.d/lego") }
        if client == .dehydrated { try shell("echo HOOK=\(scratch[path]) >>etc/dehydrated/config") }
    }

    private func issue() throws {
        switch client {
        case .certbot, .currentCertbot:
            let plugin = layout == .standalone ? "--standalone --http-01-port \(port)" : "--webroot -w www"
            try shell(
                certbot(
                    "certonly \(plugin) -d api.test --agree-tos --register-unsafely-without-email --server \(directory)"
                ))
        case .lego:
            try shell(lego + " run")
            try scratch.write("etc/cron.d/lego", "7 3 * * * \(Account.current.name) DNS_TOKEN=hunter2 \(lego) renew\n")
        case .dehydrated:
            try scratch.write(
                "etc/dehydrated/config",
                "CA=\(directory)\nCURL_OPTS=\"--cacert \(scratch["acme.pem"])\"\nWELLKNOWN=\(scratch["www"])\nKEY_ALGO=prime256v1\n"
            )
            try scratch.write("etc/dehydrated/domains.txt", "api.test\n")
            try shell(
                "dehydrated -f $PWD/etc/dehydrated/config --register --accept-terms && dehydrated -f $PWD/etc/dehydrated/config -c"
            )
        }
    }
}

import Foundation
import Lab
import Support
import Testing

/// A machine on which a real ACME client renews `api.test` with Pebble, and a real server reads the client's files.
/// A script that pins its key and a backup is the app, and `init` has written the config.
final class UnguardedHost {
    enum Client: CaseIterable { case certbot, lego, dehydrated }
    enum Server: CaseIterable { case nginx, apache, haproxy }

    let scratch = try! Scratch()
    let port = try! freePort()
    let client: Client
    let server: Server
    /// Nil is a CA that is down.
    var pebble: Pebble?
    private let directory: String
    private var running: Running?
    private(set) var pins: [String] = []

    init(_ client: Client = .certbot, _ server: Server = .nginx) throws {
        self.client = client
        self.server = server
        let pebble = try Pebble(in: scratch)
        self.pebble = pebble
        directory = pebble.directory
        try scratch.write("roots.pem", pebble.root)
        try scratch.write("backup.key", try LabKey().pem)
        try scratch.shell("mkdir -p www etc/pinwatch")
        try issue()
        try start()
        pins = try [files.key, "backup.key"].map(pin)
        try scratch.write("app.sh", "curl --pinnedpubkey '\(curlPins)' https://api.test/\n")
        try #require(try pinwatch("init app.sh --output etc/pinwatch/pinwatch.yaml").code == 0)
    }

    deinit {
        // After a reload, HAProxy is no longer the process that was started.
        if server == .haproxy { _ = try? scratch.run(["sh", "-c", "kill $(cat haproxy.pid)"]) }
    }

    var environment: [String: String] {
        [
            "PINWATCH_ROOT": scratch.path, "PINWATCH_CONFIG": scratch["etc/pinwatch/pinwatch.yaml"],
            "HOME": scratch["root"],
            "SSL_CERT_FILE": scratch["roots.pem"], "REQUESTS_CA_BUNDLE": scratch["acme.pem"],
            "LEGO_CA_CERTIFICATES": scratch["acme.pem"], "SUDO_USER": "operator",
        ]
    }

    var curlPins: String { pins.map { "sha256//" + $0 }.joined(separator: ";") }
    var connect: String { " --connect 127.0.0.1:\(port)" }

    var files: (chain: String, key: String) {
        switch client {
        case .certbot:
            (
                scratch["etc/letsencrypt/live/api.test/fullchain.pem"],
                scratch["etc/letsencrypt/live/api.test/privkey.pem"]
            )
        case .lego: (scratch["etc/lego/certificates/api.test.crt"], scratch["etc/lego/certificates/api.test.key"])
        case .dehydrated:
            (
                scratch["etc/dehydrated/certs/api.test/fullchain.pem"],
                scratch["etc/dehydrated/certs/api.test/privkey.pem"]
            )
        }
    }

    func pinwatch(_ line: String) throws -> Finished { try scratch.pinwatch(line, environment: environment) }
    func json(_ line: String) throws -> Finished { try scratch.json(line, environment: environment) }
    func pin(_ file: String) throws -> String { try scratch.pinwatch("pin \(file)").out.lines[0] }

    /// Runs a command that must work.
    @discardableResult
    func succeed(_ line: String, sourceLocation: SourceLocation = #_sourceLocation) throws -> Finished {
        let result = try pinwatch(line)
        try #require(result.code == 0, "\(line): \(result.out)\(result.err)", sourceLocation: sourceLocation)
        return result
    }

    /// The leaf that the server sends, as PEM.
    func served() throws -> String {
        try scratch.shell(
            "openssl s_client -connect 127.0.0.1:\(port) </dev/null 2>/dev/null | openssl x509 | tee served.pem")
    }

    func servedPin() throws -> String {
        _ = try served()
        return try pin("served.pem")
    }

    /// For a moment after a reload, the old workers take connections too.
    func waitUntilServing(_ pin: String, sourceLocation: SourceLocation = #_sourceLocation) throws {
        try eventually("\(pin) is served", sourceLocation: sourceLocation) {
            try (0..<4).allSatisfy { _ in try servedPin() == pin }
        }
    }

    func clientsLeaf() throws -> String { try scratch.shell("openssl x509 -in \(files.chain)") }

    /// Every file under /etc, with its mode and what it holds.
    func snapshot() throws -> String {
        try scratch.shell(
            "find etc \\( -type f -o -type l \\) -printf '%p %m %l\\n' | sort; find etc -type f | sort | xargs sha256sum"
        )
    }

    /// As its timer would, but now.
    @discardableResult
    func renew() throws -> Finished {
        let command =
            switch client {
            case .certbot: "certbot renew --force-renewal --no-random-sleep-on-renew \(certbotFolders)"
            case .lego: "eval \"$(cut -d ' ' -f 7- etc/cron.d/lego) --days 9999 --no-random-sleep\""
            case .dehydrated: "sleep 1; dehydrated -f \(scratch["etc/dehydrated/config"]) -c -x"
            }
        return try scratch.run(["bash", "-c", command], environment: environment)
    }

    /// As an administrator's own hook would after a renewal.
    func reload() throws {
        switch server {
        case .nginx: running?.send(SIGHUP)
        case .apache: running?.send(SIGUSR1)
        case .haproxy:
            try scratch.shell(
                "cat \(files.chain) \(files.key) >etc/haproxy/api.pem; haproxy -D -f etc/haproxy/haproxy.cfg -p haproxy.pid -sf $(cat haproxy.pid)"
            )
        }
    }

    /// Whether the server could start afresh on the files as they are.
    func canRestart() throws -> Bool {
        let command =
            switch server {
            case .nginx: "nginx -t -c \(scratch["etc/nginx/nginx.conf"])"
            case .apache: "apache2 -t -f \(scratch["etc/apache2/apache2.conf"])"
            case .haproxy: "haproxy -c -f etc/haproxy/haproxy.cfg"
            }
        return try scratch.run(["sh", "-c", command]).code == 0
    }

    private var certbotFolders: String {
        "-n --config-dir \(scratch["etc/letsencrypt"]) --work-dir \(scratch["work"]) --logs-dir \(scratch["log"])"
    }

    private func issue() throws {
        switch client {
        case .certbot:
            try scratch.shell(
                "certbot certonly --webroot -w www -d api.test --agree-tos --register-unsafely-without-email --server \(directory) \(certbotFolders)",
                environment: environment)
        case .lego:
            let lego =
                "lego --server \(directory) --path \(scratch["etc/lego"]) --email a@example.com --accept-tos --http --http.webroot \(scratch["www"]) -d api.test"
            try scratch.shell(lego + " run", environment: environment)
            try scratch.write("etc/cron.d/lego", "7 3 * * * root DNS_TOKEN=hunter2 \(lego) renew\n")
        case .dehydrated:
            try scratch.write(
                "etc/dehydrated/config",
                "CA=\(directory)\nCURL_OPTS=\"--cacert \(scratch["acme.pem"])\"\nWELLKNOWN=\(scratch["www"])\nKEY_ALGO=prime256v1\n"
            )
            try scratch.write("etc/dehydrated/domains.txt", "api.test\n")
            try scratch.shell(
                "dehydrated -f $PWD/etc/dehydrated/config --register --accept-terms && dehydrated -f $PWD/etc/dehydrated/config -c"
            )
        }
    }

    private func start() throws {
        switch server {
        case .nginx:
            let temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map {
                "\($0)_temp_path \(scratch["temp"]);"
            }
            try scratch.write(
                "etc/nginx/nginx.conf",
                "pid \(scratch["nginx.pid"]); error_log stderr; events {}\nhttp { access_log off; \(temporary.joined())\n  include sites-enabled/*;\n}\n"
            )
            try scratch.write(
                "etc/nginx/sites-available/api",
                "server {\n  listen 127.0.0.1:\(port) ssl;\n  ssl_certificate \(files.chain); # ours\n  ssl_certificate_key \"\(files.key)\";\n  return 204;\n}\n"
            )
            try scratch.shell("mkdir etc/nginx/sites-enabled; ln -s ../sites-available/api etc/nginx/sites-enabled")
            running = try scratch.serve(
                ["nginx", "-e", "stderr", "-g", "daemon off;", "-c", scratch["etc/nginx/nginx.conf"]], port: port)
        case .apache:
            let modules = ["mpm_event", "authz_core", "ssl"].map {
                "LoadModule \($0)_module /usr/lib/apache2/modules/mod_\($0).so\n"
            }
            try scratch.write(
                "etc/apache2/apache2.conf",
                modules.joined()
                    + "ServerName api.test\nPidFile \(scratch["apache.pid"])\nErrorLog \(scratch["apache.log"])\nUser www-data\n"
                    + "Listen 127.0.0.1:\(port)\nIncludeOptional \(scratch["etc/apache2/sites-enabled"])/*.conf\n")
            try scratch.write(
                "etc/apache2/sites-enabled/api.conf",
                """
                <VirtualHost *:\(port)>
                \tSSLEngine on
                \tSSLCertificateFile \(files.chain.replacing("fullchain", with: "cert"))
                \tSSLCertificateChainFile \(files.chain.replacing("fullchain", with: "chain"))
                \tSSLCertificateKeyFile \(files.key)
                </VirtualHost>

                """)
            running = try scratch.serve(
                ["apache2", "-DFOREGROUND", "-f", scratch["etc/apache2/apache2.conf"]], port: port)
        case .haproxy:
            try scratch.write(
                "etc/haproxy/haproxy.cfg",
                """
                global
                  pidfile \(scratch["haproxy.pid"])
                frontend web
                  mode http
                  timeout client 5s
                  bind 127.0.0.1:\(port) ssl crt \(scratch["etc/haproxy/api.pem"]) alpn http/1.1
                  http-request return status 204

                """)
            try scratch.shell(
                "cat \(files.chain) \(files.key) >etc/haproxy/api.pem; haproxy -D -f etc/haproxy/haproxy.cfg")
        }
    }
}

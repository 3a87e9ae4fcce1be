import Support
import System
import Testing

@testable import Samples

extension UnguardedHost {
    /// How the certificate gets from the client to the users.
    enum Layout: CaseIterable {
        /// nginx reads the client's files, and nothing reloads it.
        case nginx
        /// certbot's nginx plugin reloads it.
        case installer
        /// certbot needs the server's port, so its hooks stop the server and start it.
        case standalone
        /// A hook copies the pair to a second node.
        case copyingHook
        /// The server has the client's files at another path, and its config is nowhere to be seen.
        case container
        /// nginx finds the files by the name in the handshake.
        case variablePath
        /// Apache reads the leaf, the issuers and the key from a file each.
        case apache
        /// HAProxy reads a copy of its own, which nothing renews.
        case haproxy
    }

    /// As an administrator would after a renewal.
    func reload() throws {
        switch layout {
        case .apache: try shell("kill -USR1 $(cat apache.pid)")
        case .haproxy: try shell(startHAProxy + " -sf $(cat haproxy.pid)")
        default: try shell("kill -HUP $(cat nginx.pid)")
        }
    }

    /// Whether the server could start afresh on the files as they are.
    func canRestart() throws -> Bool {
        let command =
            switch layout {
            case .apache: "apache2 -t -f \(scratch["etc/apache2/apache2.conf"])"
            case .haproxy: "haproxy -c -f etc/haproxy/haproxy.cfg"
            case .container: inContainer(nginx("container/nginx.conf") + " -t")
            default: nginx() + " -t"
            }
        return try scratch.run(["sh", "-c", command]).code == 0
    }

    func startServers() throws {
        let folder = files.key.folder
        switch layout {
        case .apache: try startApache()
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
            try shell(startHAProxy)
        case .container:
            try writeNginx("container/nginx.conf") { $0.replacing(scratch["etc"], with: scratch["volume"]) }
            try shell("mkdir volume; " + inContainer(nginx("container/nginx.conf")))
            try addHook("kill -HUP $(cat nginx.pid)")
        default:
            try writeNginx {
                layout == .variablePath ? $0.replacing(folder, with: folder.folder + "/$ssl_server_name") : $0
            }
            try shell(nginx())
        }
        switch layout {
        case .installer:
            try addSettings("installer = nginx", "nginx_server_root = \(scratch["etc/nginx"])")
            // Should the conf lose that line, the plugin would start the nginx of the machine that runs the tests.
            try scratch.write("root/.config/letsencrypt/cli.ini", "nginx-server-root = \(scratch["etc/nginx"])\n")
        case .standalone:
            let pid = scratch["nginx.pid"]
            try addSettings(
                "pre_hook = kill $(cat \(pid)) && while test -e \(pid); do sleep 0.05; done",
                "post_hook = \(nginx()) 2>/dev/null")
        case .copyingHook:
            let copy = "cp -uL \(files.chain) \(files.key) node"
            try writeNginx("node/nginx.conf", pid: "node.pid", port: ports[1]) {
                $0.replacing(folder, with: scratch["node"])
            }
            try shell("\(copy); \(nginx("node/nginx.conf"))")
            try addHook("\(copy)\nkill -HUP $(cat nginx.pid node.pid)")
        default: break
        }
        try eventually("the servers listen") { ports.allSatisfy { isListening($0) } }
    }

    private func nginx(_ config: String = "etc/nginx/nginx.conf") -> String { "nginx -e stderr -c \(scratch[config])" }

    private func inContainer(_ command: String) -> String {
        let namespaces = Account.current.isRoot ? "--mount" : "--mount --map-current-user --keep-caps"
        return "unshare \(namespaces) sh -c 'mount --bind etc volume && \(command)'"
    }

    private var startHAProxy: String {
        "cat \(files.chain) \(files.key) >etc/haproxy/api.pem; haproxy -D -f etc/haproxy/haproxy.cfg -p haproxy.pid"
    }

    private func addSettings(_ lines: String...) throws {
        let conf = try scratch.read(UnguardedHost.conf)
        try scratch.write(
            UnguardedHost.conf, conf.replacing("[renewalparams]\n", with: (["[renewalparams]"] + lines).asText))
    }

    /// With a variable in a path, it is the workers that read the key.
    private func writeNginx(
        _ config: String = "etc/nginx/nginx.conf", pid: String = "nginx.pid", port: Int? = nil, path: (String) -> String
    ) throws {
        let temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map {
            "\($0)_temp_path \(scratch["temp"]);"
        }
        try scratch.write(
            config,
            """
            user \(Account.current.name); pid \(scratch[pid]); error_log stderr; events {}
            http { access_log off; \(temporary.joined())
              include sites-enabled/*;
            }

            """)
        try scratch.write(
            config.folder + "/sites-available/api",
            """
            server {
              listen 127.0.0.1:\(port ?? self.port) ssl;
              server_name api.test www.test;
              ssl_certificate \(path(files.chain)); # ours
              ssl_certificate_key "\(path(files.key))";
              return 204;
            }

            """)
        try shell("cd \(config.folder); mkdir sites-enabled; ln -s ../sites-available/api sites-enabled")
    }

    private func startApache() throws {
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
        try shell("apache2 -f \(scratch["etc/apache2/apache2.conf"])")
    }
}

import Support
import System

enum Nginx: WebServer {
    static let usualConfigs: [String] = ["/etc/nginx/nginx.conf"]

    static func read(_ path: String, on machine: ServerMachine) throws(InputError) -> ServerConfig {
        let directives = try NginxConfig(at: path, reach: machine.reach).directives
        var config = ServerConfig("nginx")
        config.certificates = directives.uses(certificate: "ssl_certificate", key: "ssl_certificate_key") {
            machine.reach(path.folder.joining($0))
        }
        for listen in directives where listen.name == "listen" && listen.values.contains("ssl") {
            config.listen(on: listen.values[0])
        }
        config.test = machine.command("nginx", "-q", "-t", "-c", path)
        config.reload =
            machine.hasSystemd ? "systemctl reload nginx" : machine.command("nginx", "-c", path, "-s", "reload")
        return config
    }
}

import Support
import System

enum Nginx: WebServer {
    static let usualConfigs: [String] = ["/etc/nginx/nginx.conf"]

    static func read(_ path: String, on machine: ServerMachine) throws(InputError) -> ServerConfig {
        let directives = try NginxConfig(at: path, reach: machine.reach).directives
        var config = ServerConfig("nginx", names: ["nginx"], files: directives.map(\.place.file).distinct)
        config.certificates = directives.uses(certificate: "ssl_certificate", key: "ssl_certificate_key") {
            machine.reach(path.folder.joining($0))
        }
        let pidFile = directives.first { $0.name == "pid" }?.values.first.map(machine.reach)
        (config.test, config.reload) = machine.commands(
            unit: "nginx", pidFile: pidFile ?? machine.path("/run/nginx.pid"),
            test: machine.command("nginx", "-q", "-t", "-c", path),
            signal: machine.command("nginx", "-c", path, "-s", "reload"))
        return config
    }
}

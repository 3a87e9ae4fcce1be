import Model
import Support
import System

/// One kind of web server: where its config is, and how to read it.
protocol WebServer: SendableMetatype {
    static var usualConfigs: [String] { get }
    static func read(_ path: String, on machine: ServerMachine) throws(InputError) -> ServerConfig
}

/// Every server. A new one is a file and a line here.
private let webServers: [any WebServer.Type] = [Nginx.self, Apache.self, HAProxy.self]

/// The machine that the servers run on.
package struct ServerMachine {
    let environment: [String: String]

    package init(environment: [String: String]) { self.environment = environment }

    /// A standard path, under `PINWATCH_ROOT` if that names a mounted copy of another machine.
    package func path(_ absolute: String) -> String { (environment["PINWATCH_ROOT"] ?? "") + absolute }
    /// A path that one of the machine's files names.
    package func reach(_ written: String) -> String { Files.exists(path(written)) ? path(written) : written }
    package var hasSystemd: Bool { Files.exists(path("/run/systemd/system")) }

    func command(_ program: String, _ words: String...) -> String {
        ([Files.program(program, environment: environment)] + words).map(\.shellWord).joined(separator: " ")
    }

    /// The configs that are in their usual places.
    package func servers() throws(InputError) -> [ServerConfig] {
        var found: [ServerConfig] = []
        for server in webServers {
            for config in server.usualConfigs.map(path).filter(Files.exists).prefix(1) {
                found.append(try server.read(config, on: self))
            }
        }
        return found
    }

    /// Those of `servers` that can be read.
    package func readableServers() -> [ServerConfig] {
        webServers.compactMap { server in
            server.usualConfigs.map(path).first(where: Files.exists).flatMap { try? server.read($0, on: self) }
        }
    }
}

/// What one server's config says about TLS.
package struct ServerConfig: Sendable {
    package let server: String
    package var certificates: [CertificateUse] = []
    /// Where it can be reached from this machine.
    package var addresses: [HostPort] = []
    /// Shell commands.
    package var test: String = ""
    /// Nil if nothing tells how.
    package var reload: String?

    init(_ server: String) { self.server = server }

    /// Takes `443`, `*:443`, `:::443`, `[::]:443` and `192.0.2.1:443`.
    mutating func listen(on written: String) {
        let host = written.lastIndex(of: ":").map { String(written[..<$0]) } ?? ""
        let port = written.split(separator: ":").last ?? ""
        let isAny = ["", "*", "0.0.0.0", "_default_", "localhost"].contains(host)
        let own = isAny ? "127.0.0.1" : ["::", "[::]"].contains(host) ? "[::1]" : host
        if let address = HostPort(listening: "\(own):\(port)"), !addresses.contains(address) {
            addresses.append(address)
        }
    }
}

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

    package func command(_ program: String, _ words: String...) -> String {
        ([Files.program(program, environment: environment)] + words).map(\.shellWord).joined(separator: " ")
    }

    /// Shell commands that test a server's config, and that test and reload it. They do nothing while the server is
    /// stopped, since some would take a reload for a start.
    func commands(unit: String, pidFile: String, test: String, signal: String) -> (test: String, reload: String) {
        let isRunning =
            hasSystemd
            ? "systemctl -q is-active \(unit)" : "kill -0 \"$(head -n 1 \(pidFile.shellWord) 2>/dev/null)\" 2>/dev/null"
        let reload = hasSystemd ? "systemctl reload \(unit)" : signal
        return ("if \(isRunning); then \(test); fi", "if \(isRunning); then \(test) && \(reload); fi")
    }

    /// The configs that are in their usual places, and why some of them cannot be read.
    package func servers() -> (configs: [ServerConfig], errors: [InputError]) {
        var found: (configs: [ServerConfig], errors: [InputError]) = ([], [])
        for server in webServers {
            guard let config = server.usualConfigs.map(path).first(where: Files.exists) else { continue }
            do { found.configs.append(try server.read(config, on: self)) } catch { found.errors.append(error) }
        }
        return found
    }
}

/// What one server's config says about TLS.
package struct ServerConfig: Sendable {
    package let server: String
    /// A command that restarts or reloads it has one of these in it.
    package let names: [String]
    /// The files that the config consists of.
    package let files: [String]
    package var certificates: [CertificateUse] = []
    /// Shell commands.
    package var test: String = ""
    package var reload: String = ""

    init(_ server: String, names: [String], files: [String]) {
        self.server = server
        self.names = names
        self.files = files
    }
}

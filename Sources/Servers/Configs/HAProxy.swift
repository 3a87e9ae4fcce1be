import Documents
import Support
import System

enum HAProxy: WebServer {
    static let usualConfigs: [String] = ["/etc/haproxy/haproxy.cfg"]

    /// Files in a folder of certificates that hold none.
    private static let sideFiles: [String] = [".key", ".ocsp", ".issuer", ".sctl"]

    static func read(_ path: String, on machine: ServerMachine) throws(InputError) -> ServerConfig {
        let lines = try self.lines(of: path)
        func setting(_ name: String) -> String? { lines.last { $0.words[0] == name }?.words.dropFirst().first }
        func file(_ written: String) -> String { machine.reach((setting("crt-base") ?? "").joining(written)) }
        var config = ServerConfig("HAProxy", names: ["haproxy"], files: [path])
        for (words, place) in lines where words[0] == "bind" && words.contains("ssl") {
            var named = words.values(of: "crt").map { (written: $0, place: place) }
            for list in words.values(of: "crt-list") {
                named += try self.lines(of: file(list)).map { ($0.words[0], $0.place) }
            }
            for (written, place) in named {
                let path = file(written)
                let inFolder = try Files.names(in: path).filter {
                    !$0.hasPrefix(".") && !sideFiles.contains(where: $0.hasSuffix)
                }
                config.certificates += (Files.isFolder(path) ? inFolder.map(path.joining) : [path]).map {
                    CertificateUse(certificate: CertificateUse.Mention(path: $0, place: place))
                }
            }
        }
        let pidFile = setting("pidfile").map(machine.reach) ?? machine.path("/run/haproxy.pid")
        let hasMaster = lines.contains { $0.words[0] == "master-worker" }
        (config.test, config.reload) = machine.commands(
            unit: "haproxy", pidFile: pidFile, test: machine.command("haproxy", "-q", "-c", "-f", path),
            signal: reload(path, pidFile: pidFile, hasMaster: hasMaster, on: machine))
        return config
    }

    /// A master process reloads on a signal. Without one, a new process takes over from the old.
    private static func reload(_ path: String, pidFile: String, hasMaster: Bool, on machine: ServerMachine) -> String {
        let process = Files.readIfPossible(pidFile)?.decoded.lines.first?.trimmed ?? ""
        let arguments = Files.readIfPossible("/proc/\(process)/cmdline")?.bytes.split(separator: 0) ?? []
        let pids = "$(cat \(pidFile.shellWord))"
        return hasMaster || (!process.isEmpty && arguments.contains { $0.starts(with: "-W".utf8) })
            ? "kill -USR2 \(pids)" : machine.command("haproxy", "-D", "-f", path, "-p", pidFile, "-sf") + " " + pids
    }

    private static func lines(of path: String) throws(InputError) -> [(words: [String], place: Place)] {
        ShellText.commands(in: try Files.read(path, mayBeEmpty: true).text(), file: path)
    }
}

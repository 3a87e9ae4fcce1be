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
        var config = ServerConfig("HAProxy")
        for (words, place) in lines where words[0] == "bind" && words.contains("ssl") {
            for address in words[1].split(separator: ",") {
                config.listen(on: String(address.split(separator: "@").last ?? ""))
            }
            var named = words.values(of: "crt").map { (written: $0, place: place) }
            for list in words.values(of: "crt-list") {
                named += try self.lines(of: file(list)).map { ($0.words[0], $0.place) }
            }
            for (written, place) in named {
                let path = file(written)
                let inFolder = Files.names(in: path).filter {
                    !$0.hasPrefix(".") && !sideFiles.contains(where: $0.hasSuffix)
                }
                let mentions =
                    Files.isFolder(path)
                    ? inFolder.map { CertificateUse.Mention(written: nil, path: path.joining($0), place: place) }
                    : [CertificateUse.Mention(written: written, path: path, place: place)]
                config.certificates += mentions.map { CertificateUse(certificate: $0) }
            }
        }
        config.test = machine.command("haproxy", "-q", "-c", "-f", path)
        config.reload =
            machine.hasSystemd
            ? "systemctl reload haproxy"
            : reload(
                path, pidFile: setting("pidfile").map(machine.reach) ?? machine.path("/run/haproxy.pid"),
                hasMaster: lines.contains { $0.words[0] == "master-worker" }, on: machine)
        return config
    }

    /// A master process reloads on a signal. Without one, a new process takes over from the old. Nil if the
    /// running one is not found.
    private static func reload(_ path: String, pidFile: String, hasMaster: Bool, on machine: ServerMachine) -> String? {
        let process = (try? Files.read(pidFile).text())?.lines.first?.trimmed ?? ""
        let arguments = (try? Files.read("/proc/\(process)/cmdline").bytes.split(separator: 0)) ?? []
        guard !process.isEmpty, !arguments.isEmpty else { return nil }
        let pids = "$(cat \(pidFile.shellWord))"
        return hasMaster || arguments.contains { $0.starts(with: "-W".utf8) }
            ? "kill -USR2 \(pids)" : machine.command("haproxy", "-D", "-f", path, "-p", pidFile, "-sf") + " " + pids
    }

    private static func lines(of path: String) throws(InputError) -> [(words: [String], place: Place)] {
        ShellText.commands(in: try Files.read(path, mayBeEmpty: true).text(), file: path)
    }
}

import Documents
import Model
import Servers
import Support
import System

/// What bears on a renewal beyond the client's own folder: scheduled commands, home folders and server configs.
final class Machine {
    typealias Command = (words: [String], place: Place)

    private static let programs: [String] = acmeClients.compactMap { $0.scheduledProgram }

    let environment: [String: String]
    let errors: Locked<[InputError]> = Locked([])
    /// The Kubernetes objects of the files that one search has read. They refer to each other across files.
    let manifests: Locked<[Node]> = Locked([])
    private let given: [String]

    init(environment: [String: String], schedules: [String]) {
        self.environment = environment
        given = schedules.filter { $0 != "-" && !Files.isFolder($0) }
    }

    func path(_ absolute: String) -> String { ServerMachine(environment: environment).path(absolute) }
    func reach(_ written: String) -> String { ServerMachine(environment: environment).reach(written) }

    var homes: [String] { [environment["HOME"], path("/root")].compactMap(\.self).distinct }

    /// Keeps one bad file from hiding the others.
    func attempt<Value>(_ body: () throws -> Value?) -> Value? {
        do { return try body() } catch {
            errors.withLock { $0.append(error as? InputError ?? InputError(file: "renewal files", "\(error)")) }
            return nil
        }
    }

    /// The scheduled commands that run `program`, each from that word on. Settings for it in the same file come too.
    func commands(of program: String) -> [(command: Command, variables: [String])] {
        scheduled.commands.compactMap { written in
            let command: Command = (written.words.flatMap(Machine.unaliased), written.place)
            let start = command.words.firstIndex {
                !$0.contains(" ") && $0.split { "/=".contains($0) }.last.map(String.init) == program
            }
            guard let start, !["test", "["].contains(where: command.words[..<start].contains),
                command.words[start...].count > 1
            else { return nil }
            let alone = scheduled.commands.filter {
                $0.place.file == command.place.file && $0.words.allSatisfy { $0.contains("=") || $0 == "export" }
            }
            let variables = (alone.flatMap(\.words) + command.words[..<start]).map {
                $0.removingPrefix("Environment=") ?? $0
            }
            return ((Array(command.words[start...]), command.place), variables)
        }
    }

    /// The snap's timer runs an app that is `certbot renew`, and `letsencrypt` is certbot's old name.
    private static func unaliased(_ word: String) -> [String] {
        if word.fileName == "certbot.renew" { return ["certbot", "renew"] }
        return word == "letsencrypt" || word.hasSuffix("bin/letsencrypt") ? ["certbot"] : [word]
    }

    /// Whether the file holds a scheduled command of an ACME client.
    func schedules(_ path: String) -> Bool {
        Machine.programs.contains { commands(of: $0).contains { $0.command.place.file == path } }
    }

    /// Lines of nginx, Apache or HAProxy configs that name one of `paths`.
    func serversReading(_ paths: [String]) -> [SourceProblem] {
        guard !paths.isEmpty else { return [] }
        return (servers.commands + includedLines).compactMap { line in
            guard let path = paths.first(where: { path in line.words.contains { $0.hasPrefix(path) } }) else {
                return nil
            }
            return SourceProblem(
                .hookIneffective, at: line.place,
                "The server reads \(path) itself, so a renewal reaches it whatever the hook decides.",
                fix: "Point the server at fullchain.pem and privkey.pem in the hook's folder.")
        }
    }

    var skippedSchedules: [String] { scheduled.skipped }
    var skippedServerConfigs: [String] { servers.skipped }

    private lazy var scheduled: CommandFiles = {
        let places = [
            "/etc/crontab", "/etc/cron.d", "/etc/cron.daily", "/etc/cron.weekly", "/etc/cron.hourly",
            "/etc/cron.monthly", "/var/spool/cron",
            "/etc/systemd/system", "/lib/systemd/system/certbot.service",
        ]
        return CommandFiles(
            under: places.map(path) + given, mentioning: Machine.programs + ["letsencrypt"], scriptsUnder: path(""))
    }()

    /// The certificates that are named in files which the configs include from other places.
    private lazy var includedLines: [Command] = {
        let read = Set(servers.commands.map { Files.resolved($0.place.file) })
        return ServerMachine(environment: environment).readableServers().flatMap(\.certificates).map(\.certificate)
            .filter { !read.contains(Files.resolved($0.place.file)) }.map { ([$0.path], $0.place) }
    }()

    private lazy var servers: CommandFiles = {
        let places = [
            "/etc/nginx/nginx.conf", "/etc/nginx/conf.d", "/etc/nginx/sites-enabled", "/etc/apache2/sites-enabled",
            "/etc/haproxy",
        ]
        return CommandFiles(under: places.map(path), mentioning: ["ssl", "SSL"])
    }()
}
